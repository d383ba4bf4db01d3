/** Random untidy kernels keep their results under both compilers, on threads, and in other builds. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { compareBatches } from "./batches.js";
import type { Build } from "./harness.js";
import { Random, randomStep } from "./random-kernel.js";
import { rewriteAtRandom } from "./random-script.js";
import { randomUntidyKernel, untidyNames } from "./random-untidy.js";

const batchSize = 30;
const values = { n: [0, 1, 4, 9], m: [0, 2, 7] };
const layouts: Record<string, string>[] = [{ B: "A + 1" }, { X: "A + 23" }];

/** A build whose macros are not those that the engine saw must fall back where that matters. */
const builds: Build[] = [
  ["gcc", "-O1", "-fopenmp"],
  ["clang-19", "-O1", "-fopenmp", "-DDEBUG"],
  ["gcc", "-O1", "-fopenmp-simd", "-DFAST"],
  ["clang-19", "-O0", "-DFAST", "-DDEBUG"],
];

/** Mostly the steps that give variables new storage. */
const untidyStep: typeof randomStep = (random, loops) => {
  const loop = random.pick(...loops).reference;
  const variable = random.pick("s", "t", "u", "v", "G");
  if (random.oneIn(3)) return randomStep(random, loops);
  return random.pick(
    "auto",
    "auto tile=2",
    `expand ${variable}`,
    `expand ${variable}; distribute ${loop}`,
    `reverse ${loop}`,
    `parallel ${loop}`,
    `${random.pick("parallel", "vectorize")} ${loop} reduce=${random.pick("sum", "sum", "xor", "max", "sum,xor")}`,
    `promote ${loop}`,
    `unroll ${loop} factor=2`,
  );
};

async function trialFor(seed: number, faults: string[]) {
  const random = new Random(seed);
  const { source, overlaps } = randomUntidyKernel(random);
  const emit = random.oneIn(3) ? "c" : "openmp";
  const defines = random.oneIn(4) ? ["FAST"] : [];
  const label = `seed ${seed}, --emit ${emit}${defines.map((name) => ` -D${name}`)}`;
  const { code, ...script } = await rewriteAtRandom(
    random,
    { source, emit, defines },
    untidyStep,
    label,
    faults,
  );
  if (code === undefined) return undefined;
  const shared = overlaps && random.oneIn(2) ? { prelude: "#define MAY_OVERLAP", overlaps: layouts } : {};
  return { ...script, ...shared, before: source, after: code, values, names: untidyNames };
}

test("untidy kernels keep their results under random scripts", async (context) => {
  const faults: string[] = [];
  const run = await compareBatches(batchSize, (seed) => trialFor(seed, faults), builds);
  faults.push(...run.faults);
  const transformed = run.trials.filter((trial) => trial.steps !== "").length;
  context.diagnostic(`${run.range}: ${transformed} kernels were transformed`);
  assert.ok(faults.length === 0, faults.join("\n\n"));
  assert.ok(transformed > run.tried / 3, `only ${transformed} of ${run.tried} kernels were transformed`);
});
