/** Compares a text with its next version, taking the edit to be one replacement. */

export interface Span {
  readonly from: number;
  readonly to: number;
}

/** The lengths of the start and of the end that two texts share. The two may overlap. */
function sharedEnds(old: string, text: string): { head: number; tail: number } {
  const shortest = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === text[head]) head++;
  while (tail < shortest && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
  return { head, tail };
}

/** The one replacement that turns `old` into `text`. */
export function difference(old: string, text: string): Span & { insert: string } {
  const { head, tail } = sharedEnds(old, text);
  const kept = Math.min(tail, Math.min(old.length, text.length) - head);
  return { from: head, to: old.length - kept, insert: text.slice(head, text.length - kept) };
}

/** Where a span of `old` is in `text`. It is empty if it was deleted, and holds whatever replaced it. */
export function spanAfter({ from, to }: Span, old: string, text: string): Span {
  const { head, tail } = sharedEnds(old, text);
  const growth = text.length - old.length;
  if (to <= head) return { from, to };
  if (from >= old.length - tail) return { from: from + growth, to: to + growth };
  // Where the text repeats, a deletion could have been made at several places. One may take the whole span.
  const [earliest, latest] = [Math.max(text.length - tail, to + growth), Math.min(head, from)];
  if (earliest <= latest) return { from: latest, to: latest };
  const edit = difference(old, text);
  const around = { from: Math.min(from, edit.from), to: Math.max(to, edit.to) + growth };
  // Two edits, one on each side, leave the span itself as it was.
  const [within, wanted] = [text.slice(around.from, around.to), old.slice(from, to)];
  const at = within.indexOf(wanted);
  if (at < 0 || at !== within.lastIndexOf(wanted)) return around;
  return { from: around.from + at, to: around.from + at + wanted.length };
}
