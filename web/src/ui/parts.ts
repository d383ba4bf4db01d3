/** The bars, notes and popovers that the playground's and the widget's panels share. */

import { css } from "lit";

/** For a popover's `beforetoggle`: puts it by the button that opens it, on the side that has more room. */
export function placePopover(event: Event): void {
  const popover = event.currentTarget as HTMLElement;
  const button = (popover.getRootNode() as ParentNode).querySelector(`[popovertarget="${popover.id}"]`);
  if (!button || (event as ToggleEvent).newState !== "open") return;
  const { top, bottom, right } = button.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const width = Math.min(Number(popover.dataset.width), clientWidth - 16);
  const below = clientHeight - bottom > top;
  Object.assign(popover.style, {
    width: `${width}px`,
    left: `${Math.max(8, Math.min(right, clientWidth - 8) - width)}px`,
    top: below ? `${bottom + 4}px` : "auto",
    bottom: below ? "auto" : `${clientHeight - top + 4}px`,
    maxHeight: `${(below ? clientHeight - bottom : top) - 16}px`,
  });
}

/** For a menu's `click`: choosing an item closes it. */
export function closeOnChoice(event: Event): void {
  if ((event.target as Element).closest("button, a")) (event.currentTarget as HTMLElement).hidePopover();
}

export const parts = css`
  svg { flex: none; }
  .spacer { flex: 1; }
  .bar { display: flex; flex: none; align-items: center; gap: 2px; min-height: 40px; padding: 0 6px 0 var(--space-3); }
  .bar h2 { margin-right: var(--space-2); }
  .note { padding: var(--space-2) var(--space-3); border-radius: var(--radius); background: var(--sunken); font-size: var(--text-s); overflow-wrap: anywhere; }
  .note.bad { background: var(--bad-soft); }
  .note.warn { background: var(--warn-soft); }
  .note.good { background: var(--good-soft); }
  .note > * + * { margin-top: 6px; }
  p code { padding: 0 3px; border-radius: 3px; background: rgb(128 128 128 / 0.13); font-size: 0.94em; box-decoration-break: clone; }
  .dimmed { opacity: 0.4; filter: grayscale(0.7); transition: opacity var(--motion) 200ms, filter var(--motion) 200ms; }
  [popover] {
    inset: auto;
    margin: 0;
    padding: 6px;
    border: 1px solid var(--line);
    border-radius: var(--radius-l);
    background: var(--surface);
    color: inherit;
    box-shadow: var(--shadow);
  }
  .menu :is(button, a) { display: flex; width: 100%; justify-content: space-between; gap: var(--space-3); padding: 5px var(--space-2); border: 0; font-weight: 400; text-align: left; }
  .menu button:hover:enabled { background: var(--accent-soft); }
  .menu h3 { padding: var(--space-2) var(--space-2) var(--space-1); color: var(--muted); font-size: var(--text-xs); }
  .menu hr { margin: 6px 0; border: 0; border-top: 1px solid var(--line); }
`;
