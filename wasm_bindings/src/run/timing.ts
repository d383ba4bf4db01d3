/** Times kernels in turn, each from the same data, so that a change in the machine's load hits all alike. */

import type { Machine } from "./machine.js";
import type { Kernel } from "./plan.js";

/** Browsers blur their clocks, so a quicker kernel is run several times for one sample. */
const shortestSample = 3;
/** An engine first runs a quick translation, and swaps in an optimised one between calls. */
const warmUp = 60;

export function median(values: number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The seconds of each repeat, by kernel. */
export async function time(
  machine: Machine,
  kernels: Kernel[],
  repeats: number,
  report: (done: number, total: number) => void,
): Promise<number[][]> {
  const milliseconds = (run: () => void, calls: number) => {
    machine.reset();
    const start = performance.now();
    for (let call = 0; call < calls; call++) run();
    return performance.now() - start;
  };
  const total = kernels.length * (repeats + 1);
  let done = 0;
  const warm: { run: () => void; calls: number; samples: number[] }[] = [];
  for (const kernel of kernels) {
    const run = await machine.load(kernel);
    let calls = 1;
    const start = performance.now();
    while (performance.now() - start < warmUp) if (milliseconds(run, calls) < shortestSample) calls *= 2;
    warm.push({ run, calls, samples: [] });
    report(++done, total);
  }
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const { run, calls, samples } of warm) {
      samples.push(milliseconds(run, calls) / calls / 1000);
      report(++done, total);
    }
  }
  return warm.map(({ samples }) => samples);
}
