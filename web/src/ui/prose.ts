/** Sets sentences: the engine's, a lesson's and the page's own. */

import { html } from "lit";

/** Text with `code` and **emphasis**. Nothing in it is read as HTML. */
export function prose(text: string) {
  return text.split(/(`[^`]+`|\*\*[^*]+\*\*)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part.startsWith("`")
      ? html`<code>${part.slice(1, -1)}</code>`
      : html`<strong>${part.slice(2, -2)}</strong>`;
  });
}

export function valuesText(values: Readonly<Record<string, number>>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}\u00a0=\u00a0${value}`)
    .join(", ");
}
