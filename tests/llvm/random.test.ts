/** Random C kernels keep their results on the way through clang's IR, the LLVM module and a random legal step. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { compareBatches, type Trial } from "../differential/batches.js";
import { Random, randomKernel, randomStep } from "../differential/random-kernel.js";
import { engine, irOf, needing, patiently } from "./support.js";

const batchSize = 20;
const levels = ["-O0", "-O0 -g", "-O1", "-O1 -g", "-O2", "-Os -g"];
const values = { n: [0, 1, 4, 9], m: [0, 2, 7], T: [0, 1, 3] };
const overlaps: Record<string, string>[] = [{ B: "A + 1" }, { X: "A + 47" }, { B: "A" }];

/** Absent if the engine declines the kernel, for a reason that it states. */
async function trialFor(seed: number): Promise<Trial | undefined> {
  const random = new Random(seed);
  const before = randomKernel(random, false);
  const level = random.pick(...levels);
  const source = irOf(before, `${level} -fno-unroll-loops -fno-strict-aliasing`);
  const request = { source, from: "llvm" as const, pure: ["tick"] };
  const rewrite = async (steps: string) => {
    const result = await engine.codegen({ ...request, steps }, patiently);
    for (const { code, message } of result.diagnostics)
      assert.ok(code !== "internal-error" && code !== "crash", `seed ${seed}, steps "${steps}": ${message}`);
    return result.code;
  };
  const loops = (await engine.analyze({ ...request, code: false }, patiently)).regions?.[0]?.loops ?? [];
  const steps = loops.length > 0 ? randomStep(random, loops) : "";
  const after = (await rewrite(steps)) ?? (await rewrite(""));
  if (after === undefined) return undefined;
  return { title: `seed ${seed} at ${level}, steps "${steps}"`, before, after, values, overlaps };
}

test("random kernels keep their results as IR", needing("clang-19"), async (context) => {
  const { range, tried, trials, faults } = await compareBatches(batchSize, trialFor);
  context.diagnostic(`${range}: ${trials.length} kernels were compared`);
  assert.ok(faults.length === 0, faults.join("\n\n"));
  assert.ok(trials.length > tried / 2, `only ${trials.length} of ${tried} kernels were compared`);
});
