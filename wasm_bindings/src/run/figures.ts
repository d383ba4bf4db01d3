/** A run's figures as words, the same on the command line and on the page. */

import type { BeforeAndAfter, CacheCounts, Progress } from "../protocol.js";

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
