/**
 * Compares the trials of consecutive seeds, a batch at a time.
 *
 * POLYPLAY_SEED is the first seed. POLYPLAY_SECONDS asks each test for further batches until that time is up.
 */

import { type Build, type Comparison, compareAll } from "./harness.js";

export interface Trial extends Comparison {
  title: string;
}

/** A seed may have no trial. */
export async function compareBatches<T extends Trial>(
  batchSize: number,
  trialFor: (seed: number) => Promise<T | undefined>,
  builds?: Build[],
  compare = (batch: T[]) => compareAll(batch, builds),
) {
  const first = Number(process.env.POLYPLAY_SEED ?? 1);
  const deadline = Date.now() + 1000 * Number(process.env.POLYPLAY_SECONDS ?? 0);
  const trials: T[] = [];
  const faults: string[] = [];
  let seed = first;
  do {
    const batch: T[] = [];
    for (const end = seed + batchSize; seed < end; seed++) {
      const trial = await trialFor(seed);
      if (trial) batch.push(trial);
    }
    for (const [k, fault] of compare(batch).entries())
      if (fault) faults.push(`${batch[k].title}: ${fault}\n${batch[k].before}\n${batch[k].after}`);
    trials.push(...batch);
  } while (Date.now() < deadline);
  return { range: `seeds ${first} to ${seed - 1}`, tried: seed - first, trials, faults };
}
