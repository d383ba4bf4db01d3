/** The engine's verdicts as words, the same on the command line and on the page. */

import type { Loop, Region, Verdict } from "./protocol.js";

export const verdictWords: Record<Verdict, string> = {
  legal: "legal",
  rounding: "legal, rounding may change",
  unchecked: "not checked",
  illegal: "illegal",
};

/** The page's colour for each. */
export const verdictTones: Record<Verdict, "good" | "warn" | "bad"> = {
  legal: "good",
  rounding: "warn",
  unchecked: "warn",
  illegal: "bad",
};

/** `Steps` for a script that is plainly legal, and else such as `Steps (not checked)`. */
export function withVerdict(title: string, verdict: Verdict): string {
  return verdict === "legal" ? title : `${title} (${verdictWords[verdict]})`;
}

export function verdictTitle(verdict: Verdict): string {
  return verdictWords[verdict].replace(/^./, (first) => first.toUpperCase());
}

/** Why some of a region's dependences are not known; absent if all are. */
export function whyUnchecked({ unchecked, isPastLimit }: Region): string | undefined {
  if (isPastLimit) return "finding them passes a limit";
  return unchecked.length > 0 ? `no accesses are given for ${unchecked.join(", ")}` : undefined;
}

export function loopWord({ parallel, unchecked }: Loop): string {
  return unchecked ? verdictWords.unchecked : parallel ? "parallel" : "sequential";
}
