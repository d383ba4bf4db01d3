/** Sets the signs of a formula as print has them. */

const signs: Record<string, string> = { "<=": "≤", ">=": "≥", "->": "→", "!=": "≠", "*": "·", "-": "−" };

export function typeset(text: string): string {
  return text.replace(/<=|>=|->|!=|\*|-/g, (sign) => signs[sign]);
}
