/** Where the plot puts points, tiles and arrows. */

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { colouringOf, tileInk } from "../../web/src/views/plot/drawing/colouring.ts";
import { draw } from "../../web/src/views/plot/drawing/draw.ts";
import { coneOf } from "../../web/src/views/plot/drawing/emphasis.ts";
import { pathData } from "../../web/src/views/plot/drawing/shapes.ts";
import { toScene, wholeView, zoomed } from "../../web/src/views/plot/geometry/camera.ts";
import { morphed } from "../../web/src/views/plot/geometry/scene.ts";
import { convexHull, tileLevelsOf } from "../../web/src/views/plot/geometry/tiles.ts";
import { dotAt, gallery, leaning, optionsWith, pictureOf, product, sceneFor, square } from "./support.ts";

const turn = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
const encloses = (corners, at) =>
  corners.every((a, k) => turn(a, corners[(k + 1) % corners.length], at) >= -1e-6);
const drawn = (scene, look = {}) => draw(scene, { options: optionsWith(), theme: "light", ...look });
const axisNames = ({ frames: [{ facet }] }) => [facet.across.dimension?.name, facet.down.dimension?.name];

for (const { id, source, steps, parameters } of gallery) {
  test(`${id}: every point is in view, none hides another, and each is drawn once`, async () => {
    const picture = await pictureOf(source, steps, parameters);
    for (const side of ["before", "after"]) {
      for (const size of [
        { width: 900, height: 330 },
        { width: 340, height: 380 },
      ]) {
        const scene = sceneFor(picture, side, {}, size);
        const dots = [...scene.dots.values()];
        const sliced = scene.frames.some(({ facet }) => facet.slices.length > 0);
        assert.ok(sliced ? dots.length > 0 : dots.length === picture.plot.statement.length);
        for (const [k, { x, y }] of dots.entries()) {
          assert.ok(x > 0 && x < size.width && y > 0 && y < size.height);
          assert.ok(
            dots.slice(0, k).every((other) => Math.hypot(other.x - x, other.y - y) > 0.55 * scene.unit),
          );
        }
        const { shapes } = drawn(scene);
        assert.equal(
          shapes.filter(({ role }) => role === "points").reduce((sum, { count }) => sum + count, 0),
          dots.length,
        );
        assert.doesNotMatch(shapes.map(pathData).join(), /NaN|Infinity/);
      }
    }
  });
}

test("a hull has only given points as corners, and encloses them all", () => {
  const position = fc.record({ x: fc.integer({ min: -4, max: 4 }), y: fc.integer({ min: -4, max: 4 }) });
  const property = fc.property(fc.array(position, { minLength: 1 }), (positions) => {
    const hull = convexHull(positions);
    assert.ok(hull.length > 0 && hull.every((corner) => positions.includes(corner)));
    assert.ok(positions.every((at) => encloses(hull, at)));
  });
  fc.assert(property, { seed: 1 });
});

test("tiles of a skewed nest are parallelograms in the original coordinates, around just their own points", async () => {
  const picture = await pictureOf(leaning, "skew j by=i; tile i j size=4,4", { n: 17 });
  const scene = sceneFor(picture, "before");
  const tileOf = (point) => {
    const [i, j] = picture.plot.iterators[point];
    return `${Math.floor(i / 4)},${Math.floor((i + j) / 4)}`;
  };
  const outline = scene.outlines.find(({ corners }) => tileOf(corners[0]) === "1,3");
  assert.deepEqual(outline.corners.map((point) => `${picture.plot.iterators[point]}`).sort(), [
    "4,11",
    "4,8",
    "7,5",
    "7,8",
  ]);
  assert.equal(scene.outlines.length, new Set([...scene.dots.keys()].map(tileOf)).size);
  for (const { corners } of scene.outlines.filter(({ corners }) => corners.length > 2)) {
    const border = corners.map((point) => scene.dots.get(point));
    for (const dot of scene.dots.values())
      assert.equal(encloses(border, dot), tileOf(dot.point) === tileOf(corners[0]));
  }
});

test("tiles are drawn apart after the steps, and tiling twice gives two levels", async () => {
  const picture = await pictureOf(square, "tile i j size=4,4; tile i j size=2,2", { n: 8 });
  assert.deepEqual(
    tileLevelsOf(picture).map(({ coordinates }) => coordinates.length),
    [4, 16],
  );
  const scene = sceneFor(picture, "after");
  const gap = (j) => dotAt(scene, [0, j + 1]).x - dotAt(scene, [0, j]).x;
  assert.ok(gap(0) < gap(1) && gap(1) < gap(3));
});

test("neighbouring tiles differ in colour", () => {
  for (const [a, b] of [
    [0, 1],
    [1, 0],
    [1, 1],
    [1, -1],
  ])
    assert.notEqual(tileInk([-2, 3]), tileInk([-2 + a, 3 + b]));
});

test("points run in reading order, whatever the loops' order and direction", async () => {
  for (const steps of ["", "interchange i j", "reverse i", "reverse j; skew j by=i factor=-2"]) {
    const picture = await pictureOf(square, steps, { n: 4 });
    const read = [...sceneFor(picture, "after").dots.values()].sort((a, b) => a.y - b.y || a.x - b.x);
    assert.deepEqual(
      read.map(({ point }) => picture.plot.after.time[point]),
      [...read.keys()],
      steps,
    );
  }
});

test("a statement outside the inner loop sits on the side on which it runs", async () => {
  const source =
    "for (int i = 0; i < n; i++) { x[i] = 0; for (int j = 0; j < n; j++) x[i] += A[i][j]; y[i] = x[i]; }";
  const scene = sceneFor(await pictureOf(source, "", { n: 3 }), "before");
  const row = [dotAt(scene, [1], 0), dotAt(scene, [1, 0], 1), dotAt(scene, [1, 2], 1), dotAt(scene, [1], 2)];
  assert.ok(row.every(({ x, y }, k) => y === row[0].y && (k === 0 || x > row[k - 1].x)));
});

test("a deep nest shows the axes that its dependences cross, unless the user chooses others", async () => {
  const picture = await pictureOf(product, "", { n: 4 });
  assert.equal(axisNames(sceneFor(picture, "before"))[0], "k");
  const chosen = sceneFor(picture, "before", { "plot.axes.before": "i,j", "plot.slice.k": 2 });
  assert.deepEqual(axisNames(chosen), ["i", "j"]);
  assert.deepEqual(
    [...chosen.dots.keys()].map((point) => picture.plot.iterators[point][2]),
    Array(16).fill(2),
  );
});

test("damaged settings give a plot all the same", async () => {
  const view = {
    "plot.axes.before": "k,k,nothing,,",
    "plot.slice.i": 1e9,
    "plot.slice.j": "x",
    "plot.colour": 3,
    "plot.dimensions": 9,
  };
  assert.equal(sceneFor(await pictureOf(product, "", { n: 4 }), "before", view).dots.size, 16);
});

test("the witness is on show in any slice, and its arrow runs backwards", async () => {
  const source =
    "for (int t = 0; t < n; t++) for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) A[t][i][j] = A[t][i - 1][j + 1];";
  const picture = await pictureOf(source, "interchange i j", { n: 4 });
  const { source: from, sink: to } = picture.plot.witness;
  const scene = sceneFor(picture, "after", { "plot.slice.t": 3 });
  assert.ok(scene.dots.get(to).y < scene.dots.get(from).y);
  const roles = drawn(scene).shapes.map(({ role }) => role);
  for (const role of ["witness", "arrows violated", "crosses"]) assert.ok(roles.includes(role), role);
});

test("a small plot draws every arrow; a dense one says that it does not, until zoomed", async () => {
  const small = drawn(sceneFor(await pictureOf(leaning, "", { n: 6 }), "before"));
  assert.deepEqual([small.arcs.length, small.omitted], [4 * 4, ""]);
  const dense = sceneFor(await pictureOf(leaning, "", { n: 142 }), "before");
  assert.match(drawn(dense).omitted, /arrows/);
  const close = drawn(dense, { camera: zoomed(wholeView, dense, 12, { x: 300, y: 200 }) });
  assert.ok(close.arcs.length > 100 && close.omitted === "");
});

test("an arrow bends around a point in its way", async () => {
  const { arcs } = drawn(
    sceneFor(
      await pictureOf("for (int i = 2; i < n; i++) A[i] = A[i - 1] + A[i - 2];", "", { n: 8 }),
      "before",
    ),
  );
  assert.equal(arcs.length, 5 + 4);
  for (const { source, sink, from, control } of arcs) assert.equal(control.y !== from.y, sink - source === 2);
});

test("a point's cone holds all that it depends on", async () => {
  const picture = await pictureOf(
    "for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) A[i][j] = A[i - 1][j] + A[i][j - 1];",
    "",
    { n: 6 },
  );
  const { point } = dotAt(sceneFor(picture, "before"), [2, 3]);
  assert.equal(coneOf(picture.plot, point, "incoming").size, 2 * 3 - 1);
  assert.equal(coneOf(picture.plot, point, "outgoing").size, 4 * 3 - 1);
});

test("a zoom holds its centre still, and a morph runs from one order to the other", async () => {
  const picture = await pictureOf(square, "interchange i j", { n: 4 });
  const [before, after] = [sceneFor(picture, "before"), sceneFor(picture, "after")];
  assert.deepEqual(toScene(zoomed(wholeView, before, 2, { x: 250, y: 150 }), { x: 250, y: 150 }), {
    x: 250,
    y: 150,
  });
  const xs = [0, 0.5, 1].map((share) => dotAt(morphed(after, before.dots, share), [0, 3]).x);
  assert.deepEqual([xs[0], xs[2]], [dotAt(before, [0, 3]).x, dotAt(after, [0, 3]).x]);
  assert.ok(xs[0] > xs[1] && xs[1] > xs[2]);
});

test("the groups of an unrolled or jammed loop are drawn as tiles, and no point is sliced away", async () => {
  for (const steps of ["jam i factor=2", "unroll j factor=2"]) {
    const picture = await pictureOf(square, steps, { n: 4 });
    assert.equal(sceneFor(picture, "after").dots.size, 16, steps);
    assert.equal(tileLevelsOf(picture)[0].coordinates.length, steps.startsWith("jam") ? 2 : 8, steps);
  }
});

test("statements outside a loop are drawn on the side of it where they run", async () => {
  const picture = await pictureOf("s = 0; for (i = 0; i < n; i++) s += A[i]; B[0] = s;", "", { n: 3 });
  const { facets } = sceneFor(picture, "before").space;
  assert.deepEqual(
    facets.map(({ group }) => group.statements),
    [[0], [1], [2]],
  );
});

test("tiles that run at once share a colour", async () => {
  const source =
    "for (i = 0; i < n; i++) for (j = 0; j < n; j++) A[i + 1][j + 1] = A[i][j + 1] + A[i + 1][j];";
  const picture = await pictureOf(source, "tile i j size=2,2 as=a,b; wavefront a b", { n: 6 });
  const inkOf = colouringOf(picture, "after", "wavefront", "light");
  const waves = picture.plot.iterators.map(([i, j]) => (i >> 1) + (j >> 1));
  for (const [p, wave] of waves.entries()) {
    for (const [q, other] of waves.entries()) assert.equal(inkOf(p) === inkOf(q), wave === other);
  }
});
