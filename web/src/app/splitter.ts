/** A gap between two panels that can be dragged, or moved with the arrow keys. */

import { html } from "lit";

export interface Split {
  readonly label: string;
  /** `x` parts a left panel from a right one. */
  readonly axis: "x" | "y";
  /** The first panel's share of the parent, in percent. */
  readonly share: number;
  readonly move: (share: number) => void;
}

export const clampShare = (share: number) => Math.round(Math.max(20, Math.min(80, share)) * 10) / 10;

export function splitter({ label, axis, share, move }: Split) {
  const grab = (event: PointerEvent) => {
    event.preventDefault();
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
  };
  const drag = (event: PointerEvent) => {
    const handle = event.currentTarget as Element;
    const box = handle.parentElement?.getBoundingClientRect();
    if (!box || !handle.hasPointerCapture(event.pointerId)) return;
    const fraction =
      axis === "x" ? (event.clientX - box.left) / box.width : (event.clientY - box.top) / box.height;
    move(clampShare(100 * fraction));
  };
  const nudge = (event: KeyboardEvent) => {
    const by = { ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 }[event.key];
    if (by !== undefined) move(clampShare(share + by));
  };
  return html`<div class="splitter ${axis}" role="separator" tabindex="0" aria-label=${label}
    aria-orientation=${axis === "x" ? "vertical" : "horizontal"} aria-valuenow=${share} aria-valuemin="20" aria-valuemax="80"
    @pointerdown=${grab} @pointermove=${drag} @keydown=${nudge}></div>`;
}
