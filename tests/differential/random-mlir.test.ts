/** Random MLIR kernels under random legal scripts verify, and keep their results through mlir-opt's lowering. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { compareBatches } from "./batches.js";
import { compareAllInMlir, hasMlir } from "./mlir-harness.js";
import { Random } from "./random-kernel.js";
import { randomMlirKernel, randomMlirStep } from "./random-mlir.js";
import { rewriteAtRandom } from "./random-script.js";

const values = { n: [-3, 0, 1, 4, 9], m: [-1, 0, 2, 7], T: [0, 1, 3] };
const overlaps: Record<string, string>[] = [{ B: "A + 1" }, { X: "A + 47" }, { B: "A" }];

test("random MLIR kernels keep their results under random scripts", { skip: !hasMlir }, async (context) => {
  const faults: string[] = [];
  const trialFor = async (seed: number) => {
    const random = new Random(seed);
    const before = randomMlirKernel(random);
    const request = { source: before, pure: ["tick"] };
    const { title, steps, code } = await rewriteAtRandom(
      random,
      request,
      randomMlirStep,
      `seed ${seed}`,
      faults,
    );
    return code === undefined ? undefined : { title, steps, before, after: code, values, overlaps };
  };
  const run = await compareBatches(30, trialFor, undefined, compareAllInMlir);
  faults.push(...run.faults);
  const transformed = run.trials.filter((trial) => trial.steps !== "").length;
  context.diagnostic(
    `${run.range}: ${run.trials.length} kernels were printed, and ${transformed} transformed`,
  );
  assert.ok(faults.length === 0, faults.join("\n\n"));
  assert.ok(transformed > run.tried / 2, `only ${transformed} of ${run.tried} kernels were transformed`);
});
