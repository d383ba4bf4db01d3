/** A dependency file for make or ninja, as a C compiler writes it under `-MD -MP`. */

import { Refusal } from "./refusal.js";

export interface Rule {
  output: string;
  input: string;
  /** The headers and the script file. */
  others: string[];
}

/** make halves the backslashes before a character that one escapes. */
function escaped(path: string): string {
  if (/[\r\n]/.test(path))
    throw new Refusal(2, "unwritable", "A dependency file cannot name a path with a line break in it.");
  return path.replace(/(\\*)([ \t#:])/g, "$1$1\\$2").replaceAll("$", "$$$$");
}

export function formatDepfile(rules: Rule[]): string {
  const lines = rules.map(
    ({ output, input, others }) => `${escaped(output)}: ${[input, ...others].map(escaped).join(" ")}`,
  );
  // An empty rule for each, so that make carries on when a header is deleted.
  const others = new Set(rules.flatMap((rule) => rule.others));
  return [...lines, ...[...others].map((path) => `${escaped(path)}:`)].map((line) => `${line}\n`).join("");
}
