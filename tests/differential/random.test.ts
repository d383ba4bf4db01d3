/**
 * Random kernels under random legal scripts keep their results, with their arrays apart and overlapping.
 *
 * POLYPLAY_SEED is the first kernel's seed. POLYPLAY_SECONDS asks each test for further batches until that time is up.
 */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.js";
import { type Comparison, compareAll } from "./harness.js";
import { randomJumps } from "./random-jumps.js";
import { Random, randomKernel, randomStep } from "./random-kernel.js";

const batchSize = 30;
const sizes = { n: [0, 1, 4, 9], m: [0, 2, 7], T: [0, 1, 3] };
const signedSizes = { ...sizes, n: [-3, ...sizes.n], m: [-1, ...sizes.m] };
const overlaps: Record<string, string>[] = [{ B: "A + 1" }, { X: "A + 47" }, { B: "A" }];

interface Trial extends Comparison {
  seed: number;
  steps: string;
}

/** Absent if the engine declines the kernel, for a reason that it states. */
async function trialFor(
  write: typeof randomKernel,
  seed: number,
  faults: string[],
): Promise<Trial | undefined> {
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
  return code === undefined ? undefined : { seed, steps, before: source, after: code, values, overlaps };
}

async function compareMany(write: typeof randomKernel, context: TestContext) {
  const first = Number(process.env.POLYPLAY_SEED ?? 1);
  const deadline = Date.now() + 1000 * Number(process.env.POLYPLAY_SECONDS ?? 0);
  const faults: string[] = [];
  let seed = first;
  let transformed = 0;
  do {
    const trials: Trial[] = [];
    for (const end = seed + batchSize; seed < end; seed++) {
      const trial = await trialFor(write, seed, faults);
      if (trial) trials.push(trial);
    }
    transformed += trials.filter((trial) => trial.steps !== "").length;
    for (const [k, fault] of compareAll(trials).entries()) {
      const trial = trials[k];
      if (fault && trial)
        faults.push(`seed ${trial.seed}, steps "${trial.steps}": ${fault}\n${trial.before}\n${trial.after}`);
    }
  } while (Date.now() < deadline);
  context.diagnostic(`seeds ${first} to ${seed - 1}: ${transformed} kernels were transformed`);
  assert.ok(faults.length === 0, faults.join("\n\n"));
  assert.ok(
    transformed > (seed - first) / 2,
    `only ${transformed} of ${seed - first} kernels were transformed`,
  );
}

test("random kernels keep their results under random scripts", (context) =>
  compareMany(randomKernel, context));
test("so do kernels whose jumps cut them into several regions", (context) =>
  compareMany(randomJumps, context));
