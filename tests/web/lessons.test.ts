/** Every lesson, graded by the real engine. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.ts";
import { readLesson, sourceOf } from "../../web/src/core/lesson.ts";
import { grade } from "../../web/src/lessons/grade.ts";

const engine = createEngine();
const ask = (op, request) => engine.request(op, request);
const folder = new URL("../../examples/lessons/", import.meta.url);
const read = (file) => readLesson(JSON.parse(readFileSync(new URL(file, folder), "utf8")), file);
const files = readdirSync(folder).sort();
const feedback = async (file, attempt) => (await grade(read(file), attempt, ask)).feedback.join(" ");

test("there are at least ten lessons", () => assert.ok(files.length >= 10));

for (const file of files) {
  const lesson = read(file);
  const { kind, start, solution } = lesson.exercise;

  test(`${file}: the solution passes, and the start fails with a counterexample`, async () => {
    assert.deepEqual(await grade(lesson, solution, ask), { passed: true, feedback: [] });
    assert.match(await feedback(file, start), /\b[ST][([]-?\d/);
  });

  if (kind !== "set") continue;
  test(`${file}: the solution is a set or a map of the program's own model`, async () => {
    const [{ statements, dependences }] = (await engine.analyze({ source: sourceOf(lesson), code: false }))
      .regions;
    const objects = [
      ...statements.flatMap((s) => [s.domain, ...s.reads]),
      ...dependences.map((d) => d.relation),
    ];
    const results = await Promise.all(
      objects.map((expected) => engine.compare({ attempt: solution, expected })),
    );
    assert.ok(results.some(({ equal }) => equal));
  });
}

test("an answer that is written another way passes", async () => {
  assert.equal(await feedback("01-domains.json", "[n] -> { [a, b] : n > a >= b >= 0 }"), "");
  assert.equal(await feedback("05-schedules.json", 'schedule "{ S[j, i] -> [i, j] }"'), "");
  assert.equal(await feedback("08-skewing.json", "skew j by=i factor=2; tile i j size=5,2"), "");
  assert.equal(await feedback("09-wavefronts.json", "wavefront i j"), "");
});

test("a set that is too small or too large gets its smallest counterexample", async () => {
  assert.match(
    await feedback("01-domains.json", "[n] -> { S[i, j] : 0 <= j < i < n }"),
    /n = 1.*0, ?0.*missing/,
  );
  assert.match(
    await feedback("01-domains.json", read("01-domains.json").exercise.start),
    /n = 2.*0, ?1.*should not/,
  );
});

test("a legal script that misses the goal fails", async () => {
  assert.match(await feedback("07-tiling.json", "tile i j size=4,5"), /should run just before/);
  assert.match(await feedback("08-skewing.json", "tile i j size=1"), /not a tile/);
  assert.match(await feedback("08-skewing.json", "tile i size=3; tile j size=3"), /depth 2/);
  assert.match(await feedback("11-fusion.json", ""), /separate loops/);
});

test("an answer that cannot be read fails with the reason", async () => {
  assert.match(await feedback("01-domains.json", "0 <= i"), /cannot be compared.+\S/);
  assert.match(await feedback("07-tiling.json", "tile q size=4"), /refused.*`q`/);
});
