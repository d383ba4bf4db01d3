/** Times programs that print their seconds and a hash of their results. */

import { run } from "../scripts/run.js";

const rounds = 3;

export async function timeOf(cwd: string, command: string, args: string[] = [], env = process.env) {
  const [seconds, hash] = (await run(command, args, { cwd, env })).trim().split(" ");
  return { time: Number(seconds) * 1000, hash };
}

/** Each one's quickest of several rounds. Taking turns spreads a change in the machine's load over all. */
export async function inTurn<T extends { time: number }>(measures: (() => Promise<T>)[]): Promise<T[]> {
  const best: T[] = [];
  for (let round = 0; round < rounds; round++) {
    for (const [k, measure] of measures.entries()) {
      const found = await measure();
      if (round === 0 || found.time < best[k].time) best[k] = found;
    }
  }
  return best;
}
