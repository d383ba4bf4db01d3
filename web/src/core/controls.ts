/** The look of buttons, fields and tables, which every view shares. */

import { css } from "lit";

export const controls = css`
  :host { display: block; min-width: 0; color: var(--text); font: var(--text-m) / 1.45 var(--font); }
  *, *::before, *::after { box-sizing: border-box; }
  [hidden] { display: none !important; }
  :focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
  h1, h2, h3, p { margin: 0; }
  h2, h3 { font-size: var(--text-s); font-weight: 600; }
  a { color: var(--accent); }
  code, pre, .mono { font-family: var(--mono); font-size: var(--text-s); font-variant-ligatures: none; }

  button, select, textarea, input:not([type="range"], [type="checkbox"], [type="radio"]) {
    min-height: 28px;
    padding: 3px var(--space-2);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
    color: inherit;
    font: var(--text-s) / 1.4 var(--font);
  }
  input { accent-color: var(--accent); }
  ::placeholder { color: var(--muted); opacity: 0.85; }
  button {
    display: inline-flex;
    align-items: center;
    justify-content: center;
    gap: 6px;
    padding-inline: 10px;
    font-weight: 500;
    cursor: pointer;
    transition: background-color var(--motion);
  }
  button:hover { background: var(--sunken); }
  button:disabled { opacity: 0.4; cursor: default; }
  button.quiet { border-color: transparent; background: none; color: var(--muted); }
  button.quiet:hover:enabled { background: var(--accent-soft); color: var(--text); }
  button.icon { min-width: 28px; padding: 0; }
  button.primary { border-color: transparent; background: var(--accent); color: var(--on-accent); }
  button[aria-pressed="true"] { background: var(--accent-soft); color: var(--accent); }

  /* A row of controls, and buttons of which one is pressed. */
  .toolbar { display: flex; flex-wrap: wrap; align-items: center; gap: var(--space-2); }
  .toolbar label { display: inline-flex; align-items: center; gap: 6px; color: var(--muted); font-size: var(--text-s); }
  .segmented { display: inline-flex; padding: 2px; border-radius: 8px; background: var(--sunken); }
  .segmented button { min-height: 24px; border: 0; background: none; color: var(--muted); }
  .segmented button[aria-pressed="true"] {
    background: var(--surface);
    color: var(--text);
    box-shadow: 0 0 0 1px var(--line);
  }

  table { width: 100%; border-collapse: collapse; font-size: var(--text-s); }
  th { color: var(--muted); font-size: var(--text-xs); font-weight: 500; text-align: left; }
  th, td { padding: 6px var(--space-2); border-bottom: 1px solid var(--line); }

  .muted { color: var(--muted); }
  .lit { background: var(--lit); }
  .empty { padding: var(--space-5); color: var(--muted); text-align: center; }
  .badge { padding: 1px 7px; border-radius: 9px; background: var(--sunken); font-size: var(--text-xs); white-space: nowrap; }
  .badge.good { background: var(--good-soft); color: var(--good); }
  .badge.bad { background: var(--bad-soft); color: var(--bad); }
  .badge.warn { background: var(--warn-soft); color: var(--warn); }
  .visually-hidden { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }

  @media (pointer: coarse) {
    button, select, .segmented button { min-height: 36px; }
    button.icon { min-width: 36px; }
  }
`;
