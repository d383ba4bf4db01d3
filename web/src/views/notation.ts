/** Typesets isl's notation. This is cosmetic: it never changes what a set or a map says. */

const signs: Record<string, string> = { "<=": "≤", ">=": "≥", "->": "→", "!=": "≠", "*": "·", "-": "−" };

export function typeset(text: string): string {
  return text.replace(/<=|>=|->|!=|\*|-/g, (sign) => signs[sign]);
}

/** What is between the braces, split into the pieces of the union. */
export function piecesOf(object: string): string[] {
  const body = object.slice(object.indexOf("{") + 1, object.lastIndexOf("}"));
  return body
    .split(";")
    .map((piece) => piece.trim())
    .filter(Boolean);
}

/** A set without its list of parameters and its braces: `n ≥ 1`, `[i] : 0 ≤ i < n`, `always` or `never`. */
export function brief(set: string): string {
  const pieces = piecesOf(set).filter((piece) => !/:\s*(false|1 = 0)$/.test(piece));
  const bare = pieces.map((piece) => piece.replace(/^(\[\]\s*)?(:\s*|$)/, "") || "always");
  return typeset(bare.join("; ")) || "never";
}

/** The distinct expressions of a loop's value, such as `i + j`. */
export function expressionsOf(value: string): string[] {
  const expressions = piecesOf(value).map(
    (piece) => /->\s*\[\(?(.*?)\)?\](?:\s*:|$)/.exec(piece)?.[1] ?? piece,
  );
  return [...new Set(expressions.map(typeset))];
}
