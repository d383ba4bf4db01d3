/** Random kernels under random legal scripts keep their results, with their arrays apart and overlapping. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.js";
import { compareBatches, type Trial } from "./batches.js";
import { randomJumps } from "./random-jumps.js";
import { Random, randomKernel, randomStep } from "./random-kernel.js";

const batchSize = 30;
const sizes = { n: [0, 1, 4, 9], m: [0, 2, 7], T: [0, 1, 3] };
const signedSizes = { ...sizes, n: [-3, ...sizes.n], m: [-1, ...sizes.m] };
const overlaps: Record<string, string>[] = [{ B: "A + 1" }, { X: "A + 47" }, { B: "A" }];

/** Absent if the engine declines the kernel, for a reason that it states. */
async function trialFor(
  write: typeof randomKernel,
  seed: number,
  faults: string[],
): Promise<(Trial & { steps: string }) | undefined> {
  const random = new Random(seed);
  const signed = random.oneIn(3);
  const source = write(random, signed);
  const values = signed ? signedSizes : sizes;
  const engine = createEngine();
  const ask = async <T extends { diagnostics: { code: string }[] }>(steps: string, answer: Promise<T>) => {
    const result = await answer;
    if (result.diagnostics.some(({ code }) => code === "internal-error" || code === "crash")) {
      faults.push(`seed ${seed}, steps "${steps}": ${JSON.stringify(result.diagnostics)}\n${source}`);
    }
    return result;
  };
  const analyze = (steps: string) =>
    ask(steps, engine.analyze({ source, steps, pure: ["tick"], code: false }));

  let steps = "";
  let loops = (await analyze(steps)).regions[0]?.loops ?? [];
  for (let attempt = 0, kept = 0; attempt < 6 && kept < 3 && loops.length > 0; attempt++) {
    const longer = `${steps}${steps && "; "}${randomStep(random, loops)}`;
    const result = await analyze(longer);
    if (result.status !== 0) continue;
    [steps, loops, kept] = [longer, result.regions[0]?.loops ?? [], kept + 1];
  }
  const { code } = await ask(
    steps,
    engine.codegen({ source, steps, pure: ["tick"], emit: random.pick("c", "openmp") }),
  );
  const title = `seed ${seed}, steps "${steps}"`;
  return code === undefined ? undefined : { title, steps, before: source, after: code, values, overlaps };
}

async function compareMany(write: typeof randomKernel, context: TestContext) {
  const faults: string[] = [];
  const run = await compareBatches(batchSize, (seed) => trialFor(write, seed, faults));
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
