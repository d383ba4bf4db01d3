/** Runs a kernel with each access checked, and feeds its addresses to the engine's cache simulator. */

import type { CacheCounts } from "../protocol.js";
import type { Machine } from "./machine.js";
import type { Kernel } from "./plan.js";

/** By array; `misses` by level first. The last of `reuse` counts first uses. */
interface Counts {
  accesses: number[];
  misses: number[][];
  reuse: number[];
}

export interface SimulatorPort {
  ask(request: object): { counts: Counts };
  feed(trace: Uint8Array): void;
}

const warmUpTraces = 32;
const warmedUp = Symbol("warmed up");
const compileMilliseconds = 5;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export async function simulate(
  machine: Machine,
  kernel: Kernel,
  simulator: SimulatorPort,
  options: { reuse: boolean; report: (accesses: number) => void },
): Promise<CacheCounts> {
  const { cache, data, end } = machine.plan;
  const arrays = [...data.filter(({ shape }) => shape.length > 0), { name: "(temporaries)", start: end }];
  let take: (trace: Uint8Array) => void;
  const run = await machine.load(kernel, (trace) => take(trace));

  // A function stays in the quick translation in which it was called, so start once and call it again.
  let traces = 0;
  take = () => {
    if (++traces === warmUpTraces) throw warmedUp;
  };
  try {
    machine.reset();
    run();
  } catch (thrown) {
    if (thrown !== warmedUp) throw thrown;
    await new Promise((go) => setTimeout(go, compileMilliseconds));
  }

  let accesses = 0;
  take = (trace) => {
    simulator.feed(trace);
    accesses += trace.length / 4;
    options.report(accesses);
  };
  simulator.ask({
    op: "startSimulation",
    cache,
    starts: arrays.map(({ start }) => start),
    reuse: options.reuse,
  });
  machine.reset();
  run();
  const { counts } = simulator.ask({ op: "finishSimulation" });

  const levels = counts.misses.map(sum);
  const distances = counts.reuse.slice(0, -1);
  while (distances.at(-1) === 0) distances.pop();
  return {
    accesses,
    misses: levels[0],
    levels,
    arrays: arrays
      .map(({ name }, k) => ({
        name,
        accesses: counts.accesses[k],
        misses: counts.misses.map((level) => level[k]),
      }))
      .filter((array) => array.accesses > 0),
    reuse: options.reuse ? { counts: distances, firstUses: counts.reuse.at(-1) ?? 0 } : undefined,
  };
}
