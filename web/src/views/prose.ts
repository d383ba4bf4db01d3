import { html } from "lit";

/** One of the engine's sentences, with what is in `backticks` set as code. All of it stays text. */
export function prose(sentence: string) {
  return sentence.split("`").map((part, k) => (k % 2 === 1 ? html`<code>${part}</code>` : part));
}
