/** Line icons on a 16-unit grid. They are decoration: the button around one carries the name. */

import { html } from "lit";

const paths = {
  undo: "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  redo: "m10.5 3 3 3-3 3m3-3H6a3.5 3.5 0 0 0 0 7h3",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  plus: "M8 3v10M3 8h10",
  close: "m4 4 8 8m0-8-8 8",
  check: "m3 8.5 3.5 3.5L13 4.5",
  chevron: "m4.5 6.5 3.5 3.5 3.5-3.5",
  power: "M8 2v6M4.7 4.2a5 5 0 1 0 6.6 0",
  options: "M2 5h6m3 0h3M2 11h3m3 0h6M9.5 3v4M6.5 9v4",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5h4.8M8 8h6M8 11h4.8",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  external: "M9.5 2.5h4v4m0-4L7.5 8.5M12 10v3.5H2.5V4H6",
  warning: "M8 2.5 14 13H2zM8 6.5v3M8 11.3v.1",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  explore: "M3.5 2.5l9 4.6-4 1.4-1.6 4.2z",
  skew: "M1.5 3.5h8l5 9h-8z",
  shift: "M1.5 5h6M7.5 11h7M12 8.5l2.5 2.5-2.5 2.5",
  tile: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
  minus: "M3.5 8h9",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  replay: "M3 8a5 5 0 1 0 1.6-3.7M4 1.5v3.2h3.2",
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3v10M10.5 3v10",
  previous: "M10 3.5L5.5 8l4.5 4.5",
  next: "M6 3.5L10.5 8L6 12.5",
  stop: "M4 4h8v8H4z",
};

export function icon(name: keyof typeof paths) {
  return html`<svg width="16" height="16" viewBox="0 0 16 16" fill="none" stroke="currentColor" stroke-width="1.5"
    stroke-linecap="round" stroke-linejoin="round" aria-hidden="true"><path d=${paths[name]} /></svg>`;
}

export function iconButton(
  name: Parameters<typeof icon>[0],
  label: string,
  act: () => void,
  disabled = false,
) {
  return html`<button class="quiet icon" aria-label=${label} title=${label} ?disabled=${disabled} @click=${act}>
    ${icon(name)}
  </button>`;
}

export const logo = html`<svg width="22" height="22" viewBox="0 0 24 24" aria-hidden="true">
  <path d="M7.5 2.5H23l-6.5 19H1z" fill="var(--accent)" />
  <path d="M10 8h0m6.5 0h0M7.5 16h0m6.5 0h0" stroke="var(--on-accent)" stroke-width="3.6" stroke-linecap="round" />
</svg>`;
