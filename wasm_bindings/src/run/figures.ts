/** A run's figures as words, the same on the command line and on the page. */

import type { BeforeAndAfter, CacheCounts, Comparison, Progress, RunResult } from "../protocol.js";

export const count = (value: number) => value.toLocaleString("en-US");

export function duration(seconds: number): string {
  return seconds < 1 ? `${Number((seconds * 1000).toPrecision(3))} ms` : `${seconds.toFixed(2)} s`;
}

/** `2.50× less`, or nothing where the two are alike. */
export function change(before: number, after: number): string {
  const ratio = (Math.max(before, after) / Math.min(before, after)).toFixed(2);
  if (before === 0 || after === 0 || ratio === "1.00") return "";
  return `${ratio}× ${after < before ? "less" : "more"}`;
}

/** The race and the difference that a run found, with code in backticks. */
export function findingText({ difference, race, reordered }: Partial<RunResult>): string {
  const sentences = race ? [`Iterations of loop \`${race.loop}\` race on \`${race.element}\`.`] : [];
  if (difference) {
    const { element, before, after } = difference;
    const where = element.includes(" ") ? element : `\`${element}\``;
    const start = reordered ? "With the parallel and vector loops run backward, the" : "The";
    const extent =
      difference.count === 1 ? `${where}:` : `${count(difference.count)} elements. The first is ${where}:`;
    sentences.push(`${start} results differ in ${extent} ${before} before, ${after} after.`);
  }
  return sentences.join(" ");
}

/** What a run's comparison came to, as a sentence or two. */
export function comparisonText(comparison: Comparison, result: Partial<RunResult>): string {
  switch (comparison) {
    case "same":
      return `The results are the same, bit for bit${result.reordered ? ", also with the parallel and vector loops run backward" : ""}.`;
    case "rounding":
      return `Only rounding differs, which \`reduce=\` allows. ${findingText(result)}`;
    case "untested":
      return "The new loops did not run, so this run says nothing about the steps.";
    case "different":
      return findingText(result) || "The new code stops where the original does not.";
  }
}

/** Both histograms of reuse distances, if they were asked for. */
export function reuseRows({
  before: { reuse: old },
  after: { reuse: now },
}: BeforeAndAfter<CacheCounts>): (BeforeAndAfter<number> & { label: string })[] {
  if (!old || !now) return [];
  const rows = Array.from({ length: Math.max(old.counts.length, now.counts.length) }, (_, k) => ({
    label: k < 2 ? `${k}` : `${count(2 ** (k - 1))} to ${count(2 ** k - 1)}`,
    before: old.counts[k] ?? 0,
    after: now.counts[k] ?? 0,
  }));
  return [...rows, { label: "first use", before: old.firstUses, after: now.firstUses }];
}

export function progressText(progress: Progress): string {
  switch (progress.stage) {
    case "simulating":
      return `Simulating the ${progress.order === "before" ? "original" : "new"} order: ${count(progress.accesses)} accesses`;
    case "timing":
      return `Timing: ${progress.done} of ${progress.total}`;
    case "tuning":
      return `Tuning: ${progress.trials.length} scripts in ${progress.spent.toFixed(0)} of ${progress.budget} s`;
  }
}
