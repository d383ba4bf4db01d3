/** Sets sentences: the engine's, a lesson's and the page's own. */

import { html } from "lit";

/** The engine refers to an option by its flag. The page has these under Options. */
const optionTitles = new Map([
  ["--assume", "Assume"],
  ["--assume-no-alias", "Arrays never overlap"],
  ["--function", "Function"],
  ["--pure", "Pure functions"],
  ["-D", "Defines"],
]);

function code(text: string) {
  const [flag, ...value] = text.split(" ");
  const title = optionTitles.get(flag);
  if (!title) return html`<code>${text}</code>`;
  const example = flag === "-D" && value.length > 0 ? html`<code>${value.join(" ")}</code> in ` : "";
  return html`${example}<strong>Options › ${title}</strong>`;
}

/** Text with `code` and **emphasis**. Nothing in it is read as HTML. */
export function prose(text: string) {
  return text.split(/(`[^`]+`|\*\*[^*]+\*\*)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part.startsWith("`") ? code(part.slice(1, -1)) : html`<strong>${part.slice(2, -2)}</strong>`;
  });
}

export function valuesText(values: Readonly<Record<string, number>>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}\u00a0=\u00a0${value}`)
    .join(", ");
}
