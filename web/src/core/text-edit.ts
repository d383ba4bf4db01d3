/** Compares a text with its next version: as one replacement, or line by line. */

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

/** A shorter program is never said to be replaced. */
const shortestReplaced = 20;

/** Whether one edit took away most of a program, as pasting another over it does. */
export function replaces(old: string, source: string): boolean {
  const { from, to } = difference(old, source);
  return old.length >= shortestReplaced && to - from > old.length / 2;
}

/** The indexes of the lines of `text` that are not in a longest common subsequence with `old`. */
export function newLines(old: readonly string[], text: readonly string[]): Set<number> {
  // common[a][b] is the length of such a subsequence of old[a…] and text[b…].
  const common = Array.from({ length: old.length + 1 }, () => new Uint16Array(text.length + 1));
  for (let a = old.length - 1; a >= 0; a--) {
    for (let b = text.length - 1; b >= 0; b--)
      common[a][b] =
        old[a] === text[b] ? common[a + 1][b + 1] + 1 : Math.max(common[a + 1][b], common[a][b + 1]);
  }
  const added = new Set(text.keys());
  for (let [a, b] = [0, 0]; a < old.length && b < text.length; ) {
    if (old[a] === text[b]) added.delete(b++);
    else if (common[a + 1][b] < common[a][b + 1]) {
      b++;
      continue;
    }
    a++;
  }
  return added;
}
