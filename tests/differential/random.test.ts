/** Random kernels under random legal scripts keep their results, with their arrays apart and overlapping. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { compareBatches, type Trial } from "./batches.js";
import { randomJumps } from "./random-jumps.js";
import { Random, randomKernel, randomStep } from "./random-kernel.js";
import { rewriteAtRandom } from "./random-script.js";
import { randomStorageKernel, randomStorageStep } from "./random-storage.js";
import { randomVectorKernel, randomVectorStep } from "./random-vectors.js";

const batchSize = 30;
const sizes = { n: [0, 1, 4, 9], m: [0, 2, 7], T: [0, 1, 3] };
const signedSizes = { ...sizes, n: [-3, ...sizes.n], m: [-1, ...sizes.m] };
const longerRows = { ...sizes, m: [0, 3, 8, 19] };
const layouts: Record<string, string>[] = [{ B: "A + 1" }, { X: "A + 47" }, { B: "A" }];

/** Absent if the engine declines the kernel, for a reason that it states. */
async function trialFor(
  write: typeof randomKernel,
  nextStep: typeof randomStep,
  seed: number,
  faults: string[],
): Promise<(Trial & { steps: string }) | undefined> {
  const random = new Random(seed);
  const signed = random.oneIn(3);
  const source = write(random, signed);
  const [values, overlaps] =
    write === randomVectorKernel ? [longerRows, []] : [signed ? signedSizes : sizes, layouts];
  const request = { source, pure: ["tick"] };
  const { title, steps, code } = await rewriteAtRandom(random, request, nextStep, `seed ${seed}`, faults);
  return code === undefined ? undefined : { title, steps, before: source, after: code, values, overlaps };
}

async function compareMany(write: typeof randomKernel, context: TestContext, nextStep = randomStep) {
  const faults: string[] = [];
  const run = await compareBatches(batchSize, (seed) => trialFor(write, nextStep, seed, faults));
  faults.push(...run.faults);
  const transformed = run.trials.filter((trial) => trial.steps !== "").length;
  context.diagnostic(`${run.range}: ${transformed} kernels were transformed`);
  assert.ok(faults.length === 0, faults.join("\n\n"));
  assert.ok(transformed > run.tried / 2, `only ${transformed} of ${run.tried} kernels were transformed`);
}

test("random kernels keep their results under random scripts", (context) =>
  compareMany(randomKernel, context));
test("so do kernels whose jumps cut them into several regions", (context) =>
  compareMany(randomJumps, context));
test("and kernels whose values are moved into buffers", (context) =>
  compareMany(randomStorageKernel, context, randomStorageStep));

test("and kernels of mixed types that run on explicit vectors", (context) =>
  compareMany(randomVectorKernel, context, randomVectorStep));
