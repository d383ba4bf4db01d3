/** Small line icons, on a grid of 16. They are decoration: the control around one carries its name. */

import { html } from "lit";

const paths = {
  explore: "M3.5 2.5l9 4.6-4 1.4-1.6 4.2z",
  skew: "M1.5 3.5h8l5 9h-8z",
  shift: "M1.5 5h6M7.5 11h7M12 8.5l2.5 2.5-2.5 2.5",
  tile: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
  options: "M2 4.5h6M12 4.5h2M2 11.5h2M8 11.5h6M10 2.5v4M6 9.5v4",
  plus: "M3.5 8h9M8 3.5v9",
  minus: "M3.5 8h9",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  replay: "M3 8a5 5 0 1 0 1.6-3.7M4 1.5v3.2h3.2",
  close: "M4 4l8 8M12 4l-8 8",
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3v10M10.5 3v10",
  previous: "M10 3.5L5.5 8l4.5 4.5",
  next: "M6 3.5L10.5 8L6 12.5",
  stop: "M4 4h8v8H4z",
};

export function icon(name: keyof typeof paths) {
  return html`<svg width="16" height="16" viewBox="0 0 16 16" aria-hidden="true" fill="none" stroke="currentColor"
    stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round"><path d=${paths[name]} /></svg>`;
}

export function iconButton(name: keyof typeof paths, label: string, action: () => void, disabled = false) {
  return html`<button class="quiet icon" title=${label} aria-label=${label} ?disabled=${disabled} @click=${action}>${icon(name)}</button>`;
}
