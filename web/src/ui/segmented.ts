/** A row of buttons of which one is pressed. */

import { html } from "lit";

/** Each choice is a value and its words. */
export function segmented<T>(label: string, choices: [T, string][], chosen: T, choose: (choice: T) => void) {
  return html`<div class="segmented" role="group" aria-label=${label}>${choices.map(
    ([choice, text]) =>
      html`<button aria-pressed=${choice === chosen} @click=${() => choose(choice)}>${text}</button>`,
  )}</div>`;
}

export const capitalised = (word: string) => word[0].toUpperCase() + word.slice(1);
