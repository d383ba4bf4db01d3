/** Ratios, and the tables that show them. */

export const geometricMean = (values: number[]) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export const times = (ratio: number) => `${ratio.toFixed(2)}×`;
export const milliseconds = (value: number) => value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);

/** One row of the summary. */
export interface Finding {
  measure: string;
  goal: string;
  found: string;
  holds: boolean;
}

export function printTable(title: string, head: string[], rows: string[][]): void {
  const lines = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n\n${lines.join("\n")}`);
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The least of several measurements, since other work on the machine only adds time. */
export async function least(repeats: number, measure: () => Promise<number>): Promise<number> {
  let best = Number.POSITIVE_INFINITY;
  for (let repeat = 0; repeat < repeats; repeat++) best = Math.min(best, await measure());
  return best;
}
