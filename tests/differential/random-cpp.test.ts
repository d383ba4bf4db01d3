/** The random kernels, written as C++, keep their results under random legal scripts. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { compareBatches } from "./batches.js";
import { asComparison } from "./cpp-cases.js";
import { asCpp } from "./random-cpp.js";
import { Random, randomKernel, randomStep } from "./random-kernel.js";
import { rewriteAtRandom } from "./random-script.js";
import { randomStorageKernel, randomStorageStep } from "./random-storage.js";

const batchSize = 20;
const sizes = { n: [0, 1, 4, 9], m: [0, 2, 7], T: [0, 1, 3] };
const signedSizes = { ...sizes, n: [-3, ...sizes.n], m: [-1, ...sizes.m] };
const overlaps: Record<string, string>[] = [{ B: "A + 1" }, { X: "A + 47" }, { B: "A" }];

async function compareMany(write: typeof randomKernel, nextStep: typeof randomStep, context: TestContext) {
  const faults: string[] = [];
  const trialFor = async (seed: number) => {
    const random = new Random(seed);
    const signed = write === randomKernel && random.oneIn(3);
    const source = asCpp(random, write(random, signed), signed);
    const request = { source, name: "kernel.cpp", function: "run", pure: ["tick"] };
    const { title, steps, code } = await rewriteAtRandom(random, request, nextStep, `seed ${seed}`, faults);
    if (code === undefined) return undefined;
    return { title, steps, ...asComparison(source, code), values: signed ? signedSizes : sizes, overlaps };
  };
  const run = await compareBatches(batchSize, trialFor, [["gcc", "-fopenmp"]]);
  faults.push(...run.faults);
  const transformed = run.trials.filter((trial) => trial.steps !== "").length;
  context.diagnostic(`${run.range}: ${transformed} kernels were transformed`);
  assert.ok(faults.length === 0, faults.join("\n\n"));
  assert.ok(transformed > run.tried / 2, `only ${transformed} of ${run.tried} kernels were transformed`);
}

test("random C++ kernels keep their results under random scripts", (context) =>
  compareMany(randomKernel, randomStep, context));
test("and so do those whose values are moved into buffers", (context) =>
  compareMany(randomStorageKernel, randomStorageStep, context));
