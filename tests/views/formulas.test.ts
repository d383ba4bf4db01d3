/** What the views print as formulas is checked against the points that the engine enumerates. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { engine, gallery, pictureOf, square } from "./support.ts";

/** The value of a formula such as `2i - ⌊(j + 1)/4⌋`, or of a list of them. */
function evaluated(formula, values) {
  const code = formula
    .replace(/\b(\d+)([A-Za-z_⌊])/g, "$1*$2")
    .replaceAll("⌊", "Math.floor(")
    .replaceAll("⌋", ")");
  return new Function(...Object.keys(values), `return ${code}`)(...Object.values(values));
}

const inOrder = (a, b) => a.map((value, k) => value - b[k]).find((difference) => difference !== 0) ?? 0;

const cases = [
  ...gallery.map(({ id, source, steps, parameters }) => [id, source, steps, parameters]),
  ["jam", square, "jam i factor=2", { n: 5 }],
  ["run-time tiles", square.replace("j++", "j += 2"), "reverse i; tile i j size=T,U", { n: 9, T: 2, U: 3 }],
];

test("each schedule's formula gives the order in which the points run", async () => {
  let checked = 0;
  for (const [id, source, steps, parameters] of cases) {
    const { region, plot } = await pictureOf(source, steps, parameters);
    if (region.times.some(({ formulas }) => formulas.length !== 1)) continue;
    const times = plot.statement.map((index, point) => {
      const { name, iterators } = region.statements[index];
      const [formula] = region.times.find(({ statement }) => statement === name).formulas;
      const values = Object.fromEntries(iterators.map((iterator, k) => [iterator, plot.iterators[point][k]]));
      return evaluated(formula.split(" -> ")[1], { ...plot.parameters, ...values });
    });
    const points = [...times.keys()];
    assert.deepEqual(
      points.toSorted((a, b) => inOrder(times[a], times[b])),
      points.toSorted((a, b) => plot.after.time[a] - plot.after.time[b]),
      id,
    );
    checked++;
  }
  assert.ok(checked >= 30, `${checked} checked`);
});

test("a loop over diagonals of tiles is not said to count one loop's tiles", async () => {
  const { region } = await pictureOf(square, "tile i j size=4; wavefront ti tj");
  assert.deepEqual(
    region.loops.slice(0, 2).map(({ formulas, oblique }) => [formulas, oblique]),
    [
      [["⌊i/4⌋ + ⌊j/4⌋"], true],
      [["⌊j/4⌋"], undefined],
    ],
  );
});

test("a stencil's dependence lists each distance with its accesses, and what the steps make of it", async () => {
  const source = "for (t = 0; t < m; t++) for (i = 1; i < n - 1; i++) A[i] = A[i - 1] + A[i] + A[i + 1];";
  const { region } = await pictureOf(source, "interchange t i");
  const flow = region.dependences.find(({ kind }) => kind === "flow");
  assert.deepEqual(flow.distances, [
    [0, 1],
    [1, -1],
    [1, 0],
  ]);
  assert.deepEqual(
    flow.parts.map(({ accesses, distanceAfter, violated }) => [accesses, distanceAfter, violated]),
    [
      [[["A[i]", "A[i - 1]"]], [1, 0], false],
      [[["A[i]", "A[i + 1]"]], [-1, 1], true],
      [[["A[i]", "A[i]"]], [0, 1], false],
    ],
  );
  assert.deepEqual(region.dependences.find(({ kind }) => kind === "output").distances, [[1, 0]]);
  const mirrored = await pictureOf("for (i = 0; i < n; i++) A[i] = A[n - i];");
  assert.ok(mirrored.region.dependences.every(({ distances }) => distances === undefined));
});

test("constraints read as bounds on each variable, and an access as its subscripts", async () => {
  const objects = [
    "[n] -> { S[i, j] -> A[i - 1, n - j] : 0 <= i < n - 1 and i < j <= 2n }",
    "[n] -> { : 1 <= n <= 9 }",
  ];
  const [[access], [context]] = (await engine.describe({ objects })).objects;
  assert.equal(access.formula, "S[i, j] -> A[i - 1, n - j]");
  assert.deepEqual(access.parts[0].inequalities, ["0 ≤ i < n - 1", "i < j ≤ 2n", "o0 = i - 1", "o1 = n - j"]);
  assert.deepEqual(context.parts[0].inequalities, ["1 ≤ n ≤ 9"]);
});

test("a plot that cannot hold all its points keeps the pair that would swap", async () => {
  const source = `for (i = 1; i < n; i++) for (j = 1; j < n; j++) for (k = 0; k < n; k++)
    A[i][j][k] = A[i - 1][j + 1][k];`;
  const steps = "tile i j size=32";
  const { witness } = (await engine.analyze({ source, steps, code: false })).diagnostics.find(
    (d) => d.witness,
  );
  const { plot } = await engine.plot({ source, steps, parameters: witness.parameters, maxPoints: 500 });
  assert.deepEqual(plot.iterators[plot.witness.source], witness.source.coordinates);
  assert.deepEqual(plot.iterators[plot.witness.sink], witness.sink.coordinates);
});

test("the control flow's blocks have distinct names, and its edges say where they break or continue", async () => {
  const source = `for (i = 0; i < n; i++) for (j = 0; j < n; j++) {
    if (j > i) break;
    if (j == 2) continue;
    A[i][j] = 0;
  }`;
  const { blocks, passes } = (await engine.flowGraph({ source })).graph;
  assert.equal(new Set(blocks.map(({ name }) => name)).size, blocks.length);
  const labels = blocks.flatMap(({ successors }) => successors.map(({ label }) => label));
  assert.deepEqual(
    labels.filter((label) => label.includes(":")),
    ["true: break", "true: continue"],
  );
  assert.deepEqual(
    [passes[0].updates[0].briefDomain, passes[0].updates[0].briefInvalid],
    ["always", "never"],
  );
});
