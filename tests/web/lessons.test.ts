/** Every lesson, graded by the real engine. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.ts";
import { exerciseOf, readLesson, sourceOf, unknownKeys } from "../../web/src/core/lesson.ts";
import { isRevisionOf } from "../../web/src/lessons/revisions.ts";

const engine = createEngine();
const folder = new URL("../../examples/lessons/", import.meta.url);
const written = (file) => JSON.parse(readFileSync(new URL(file, folder), "utf8"));
const read = (file) => readLesson(written(file), file);
const files = readdirSync(folder).sort();

async function graded(request) {
  const result = await engine.grade(request);
  assert.equal(result.status, 0, JSON.stringify(result.diagnostics));
  assert.equal(result.passed, result.feedback.length === 0);
  return result;
}
const feedback = async (file, attempt) =>
  (await graded({ ...exerciseOf(read(file)), attempt })).feedback.join(" ");

test("there are at least ten lessons", () => assert.ok(files.length >= 10));

for (const file of files) {
  const lesson = read(file);
  const { kind, start, solution } = lesson.exercise;

  test(`${file}: the solution passes, and the start fails with a counterexample`, async () => {
    assert.equal(await feedback(file, solution), "");
    assert.deepEqual((await engine.checkExercise(exerciseOf(lesson))).faults, []);
    assert.deepEqual(unknownKeys(written(file), lesson, "lesson"), []);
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

const fused = "shift T.i by=1; fuse S.i T.i";
const skewed = `${fused}; skew i by=t factor=2`;

/** By lesson: other ways to do what its prompt asks. */
const right = {
  "01-domains.json": ["[n] -> { [a, b] : n > a >= b >= 0 }", "{ S[i, j] : 0 <= j <= i < n }"],
  "05-schedules.json": ['schedule "{ S[j, i] -> [i, j] }"', "interchange j i; tile j size=4"],
  "06-parallel-loops.json": ["tile i j size=1; interchange ti tj"],
  "07-tiling.json": [
    "interchange i j; tile j i size=4",
    "tile i j size=4; interchange ti tj",
    "tile i j size=8; tile i j size=4",
    "reverse j; tile i j size=4",
    'schedule "{ S[i, j] -> [floor(j/4), floor(i/4), i, j] }"',
  ],
  "08-skewing.json": [
    "skew j by=i factor=2; tile i j size=5,2",
    "skew j by=i; tile i j size=2; tile ti size=2",
    "skew j by=i; tile i j size=T",
    "skew j by=i; tile i j size=3; wavefront ti tj",
  ],
  "09-wavefronts.json": ["wavefront i j", "skew i by=j; tile i size=4", "skew j by=i; interchange i j"],
  "10-distribution.json": ["distribute i; peel S.i first=1", "shift S.i by=1; distribute i; reverse T.i"],
  "11-fusion.json": [
    "shift T.i by=3; fuse S.i T.i",
    `${fused}; peel i first=1`,
    "reverse S.i; reverse T.i; fuse S.i T.i",
  ],
  "12-time-tiling.json": [`${skewed}; tile t i size=2`, "auto tile=4"],
};

for (const [file, attempts] of Object.entries(right)) {
  test(`${file}: an answer that is written another way passes`, async () => {
    for (const attempt of attempts) assert.equal(await feedback(file, attempt), "", attempt);
  });
}

/** By lesson: legal scripts that miss what its prompt asks, and what each is told. */
const wrong = {
  "05-schedules.json": {
    "interchange j i; tile i j size=100": /When n = 101, `S\(100,0\)` should run before `S\(0,1\)`/,
  },
  "06-parallel-loops.json": {
    'schedule "{ S[i, j] -> [0, i, j] }"': /is not parallel/,
    "tile i size=1000": /`ti` is not parallel. When n = 1001/,
    "interchange i j; coalesce j i": /is not parallel/,
  },
  "07-tiling.json": {
    "tile i j size=4,5": /`S\(0,0\)` and `S\(0,4\)` share a tile/,
    "tile i j size=2": /they are smaller/,
    "skew j by=i; tile i j size=4": /share a tile/,
    "tile i size=4; tile j size=4": /depth 2/,
  },
  "08-skewing.json": {
    "tile i j size=1": /not a tile/,
    "tile i size=3; tile j size=3": /depth 2/,
    "tile i size=3; tile ti size=2": /along 1 direction/,
    "skew j by=i; tile i j size=3,1": /not a tile/,
  },
  "09-wavefronts.json": {
    "tile i size=1": /`j` is not parallel/,
    "tile j size=1": /`tj` is not parallel/,
    "skew j by=i; jam i factor=2": /is not parallel/,
    "tile i j size=3; wavefront ti tj": /`j` is not parallel/,
  },
  "10-distribution.json": { "tile i size=1": /is not parallel/, "unroll i factor=2": /is not parallel/ },
  "11-fusion.json": {
    "": /separate loops/,
    "reverse S.i; fuse S.i T.i": /hardly share/,
    "shift T.i by=100; fuse S.i T.i": /hardly share/,
    'schedule "[n] -> { S[i] -> [i]; T[i] -> [i + n - 1] }"': /hardly share/,
  },
  "12-time-tiling.json": {
    [`${fused}; tile t size=2; tile tt size=2`]: /along 1 direction/,
    "tile t size=2; tile tt size=2": /along 1 direction/,
    [`${skewed}; tile t size=2; tile i size=4`]: /depth 2/,
  },
};

for (const [file, attempts] of Object.entries(wrong)) {
  test(`${file}: a legal script that misses the goal fails`, async () => {
    for (const [attempt, words] of Object.entries(attempts))
      assert.match(await feedback(file, attempt), words, attempt);
  });
}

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

test("an answer that cannot be read fails with the reason and its place", async () => {
  const domain = "[n] -> { S[i, j] : 0 <= j <= i < n }";
  for (const [file, attempt, place, words] of [
    ["02-conditions.json", "[n] -> { S[i, j] : i mod 2 == 0 }", "==", /write `=` in place of `==`/],
    ["01-domains.json", "[n] -> { S[i, j] : 0 ≤ i < n }", "≤", /write `<=`/],
    ["01-domains.json", `${domain} and j < 2`, "and j < 2", /Nothing can follow/],
    ["01-domains.json", `${domain};`, ";", /Nothing can follow/],
    ["01-domains.json", "[n] -> { S[i, j] : 0 <= i < m }", "m", /`m` is not declared/],
    ["01-domains.json", "0 <= i", "0 <= i", /lacks the `\{`/],
    ["07-tiling.json", "tile q size=4", "q", /refused.*`q`/],
  ]) {
    const { feedback, source } = await graded({ ...exerciseOf(read(file)), attempt });
    assert.match(feedback.join(" "), words);
    assert.equal(attempt.slice(source.offset, source.endOffset), place);
  }
});

test("the check of an exercise names what would grade wrongly", async () => {
  const faults = async (file, change) =>
    (await engine.checkExercise({ ...exerciseOf(read(file)), ...change })).faults.join(" ");
  assert.match(await faults("06-parallel-loops.json", { goals: [] }), /no `goals`/);
  assert.match(
    await faults("06-parallel-loops.json", { solution: "reverse j" }),
    /solution does not pass.*`i` is not/,
  );
  assert.match(
    await faults("06-parallel-loops.json", { solution: "interchnage i j" }),
    /solution does not pass/,
  );
  assert.match(await faults("06-parallel-loops.json", { start: "interchange i j" }), /start passes/);
  assert.match(await faults("06-parallel-loops.json", { source: "for (;" }), /program .* has an error/);
  assert.match(
    await faults("01-domains.json", { solution: "{ S[i] : i == 1 }" }),
    /solution .* has an error/,
  );
  assert.match(await faults("01-domains.json", { context: "[n] -> { : n <= 1 }" }), /start passes/);
});

test("a misspelt key is found at any depth", () => {
  const lesson = written("06-parallel-loops.json");
  lesson.paramters = { n: 3 };
  lesson.exercise.goals[0].size = [4];
  assert.deepEqual(unknownKeys(lesson, readLesson(lesson, "lesson"), "lesson"), [
    "lesson.exercise.goals[0].size",
    "lesson.paramters",
  ]);
});

test("a stored lesson is the site's own only if it is the same, or has the goals that it was released with", () => {
  const own = read("07-tiling.json");
  const withGoals = (goals) => ({ ...own, exercise: { ...own.exercise, goals } });
  assert.ok(isRevisionOf(own, readLesson(JSON.parse(JSON.stringify(own)), "lesson")));
  assert.ok(isRevisionOf(own, withGoals([{ goal: "order" }])));
  assert.ok(!isRevisionOf(own, withGoals([])));
  assert.ok(!isRevisionOf(own, { ...read("06-parallel-loops.json"), title: own.title }));
});
