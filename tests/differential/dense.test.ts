/**
 * Random numerical nests, whose accesses often meet, keep their results under `promote` and under `auto`.
 *
 * POLYPLAY_SEED is the first nest's seed, and POLYPLAY_NESTS their number.
 */

import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.js";
import { compareAll } from "./harness.js";
import { Random } from "./random-kernel.js";

function statement(random: Random, iterators: string[]): string {
  const index = (name: string) => name + random.pick("", "", "", "", " + 1", " - 1");
  const element = () => {
    const [row, column] = [random.pick(...iterators), random.pick(...iterators, iterators.at(-1))];
    return random.oneIn(3)
      ? `${random.pick("X", "Y")}[${index(row)}]`
      : `${random.pick("A", "A", "B")}[${index(row)}][${index(column)}]`;
  };
  const [target, a, b] = [element(), element(), element()];
  return random.pick(
    `${target} += ${a} * ${b};`,
    `${target} -= ${a} * 3 + ${b};`,
    `${target} = ${a} ^ (${b} + 1);`,
    `${target} = ${target} < ${a} ? ${b} : ${a} + 1;`,
  );
}

function nest(random: Random, outer: string[], depth: number): string {
  const name = "ijk"[outer.length];
  const iterators = [...outer, name];
  const [low, high] = random.pick(
    ["1", "n"],
    ["1", "n"],
    ...outer.flatMap((bound) => [
      ["1", bound],
      [`${bound} + 1`, "n"],
    ]),
  );
  const body = [iterators.length < depth ? nest(random, iterators, depth) : statement(random, iterators)];
  if (random.oneIn(3)) body.splice(random.between(0, 1), 0, statement(random, iterators));
  const head = random.oneIn(8)
    ? `int ${name} = ${high} - 1; ${name} >= ${low}; ${name}--`
    : `int ${name} = ${low}; ${name} < ${high}; ${name}++`;
  return `for (${head}) {\n${body.join("\n")}\n}`;
}

test("random numerical nests keep their results", async (context) => {
  const first = Number(process.env.POLYPLAY_SEED ?? 1);
  const count = Number(process.env.POLYPLAY_NESTS ?? 24);
  const engine = createEngine();
  const trials = [];
  for (let seed = first; seed < first + count; seed++) {
    const random = new Random(seed);
    const source = `void kernel(int n, unsigned A[][80], unsigned B[][80], unsigned X[], unsigned Y[]) {
${nest(random, [], random.pick(2, 2, 3))}
}`;
    const before = random.pick("", "jam i factor=2; ", "jam i factor=3; ", "unroll j factor=2; ");
    for (const steps of [`${before}promote i`, "auto"]) {
      const emit = random.pick("c", "openmp");
      const { code, status, diagnostics } = await engine.codegen({ source, steps, emit, fallback: "trap" });
      if (status === 3 && steps.startsWith("jam")) continue;
      assert.equal(status, 0, `seed ${seed}, ${steps}: ${diagnostics[0]?.message}\n${source}`);
      trials.push({ seed, steps, before: source, after: code, values: { n: [0, 1, 2, 5, 9, 38] } });
    }
  }
  const faults = compareAll(trials).flatMap((fault, k) =>
    fault
      ? `seed ${trials[k].seed}, ${trials[k].steps}: ${fault}\n${trials[k].before}\n${trials[k].after}`
      : [],
  );
  assert.ok(faults.length === 0, faults.join("\n\n"));
  const promoted = trials.filter(({ after }) => /[ABXY]_0/.test(after)).length;
  context.diagnostic(`${promoted} of ${trials.length} rewrites keep an element in a variable`);
  assert.ok(promoted > trials.length / 4);
});
