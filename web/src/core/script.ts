/** Edits a script as text, one step at a time. The engine alone says what a step means. */

/** A step, or a comment: a step that is switched off is a comment. */
export interface Entry {
  /** Without the `#` and the space around it. */
  readonly text: string;
  readonly on: boolean;
  /** Where the entry is in the script. */
  readonly from: number;
  readonly to: number;
}

/** Splits at `;` and line ends outside quotes. */
export function entriesOf(script: string): Entry[] {
  const entries = /#[^\n]*|(?:"[^"]*"?|[^\s;#"])(?:"[^"]*"?|[^\n;#"])*/g;
  return [...script.matchAll(entries)].map(({ 0: found, index }) => ({
    text: found.replace(/^#/, "").trim(),
    on: !found.startsWith("#"),
    from: index,
    to: index + found.trimEnd().length,
  }));
}

const oneLine = (text: string) => text.replace(/\s+/g, (space) => (space.includes("\n") ? " " : space));

/** One entry a line. */
export function scriptOf(entries: readonly Pick<Entry, "text" | "on">[]): string {
  return entries.map(({ text, on }) => (on ? text : `# ${oneLine(text)}`)).join("\n");
}

/** `steps` in place of a script's own. Its comments, and its steps that are off, stay above them. */
export function withSteps(script: string, steps: string): string {
  const comments = entriesOf(script).filter(({ on }) => !on);
  return [...comments.map(({ from, to }) => script.slice(from, to)), steps].join("\n");
}

export function appendStep(script: string, step: string): string {
  return script.trim() === "" ? step : `${script.trimEnd()}\n${step}`;
}
