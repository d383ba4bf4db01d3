/** Tiles and footprints at real sizes are checked against the points that the plot lists at the same sizes. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { figureSvg } from "../../web/src/export/index.ts";
import { withBuffers } from "../../web/src/views/playback/memory.ts";
import { holds } from "../../web/src/views/plot/geometry/polygons.ts";
import { showsBlocks } from "../../web/src/views/plot/options.ts";
import { engine, gallery, leaning, pictureOf, product, square, stateWith } from "./support.ts";

const sourceOf = (id) => gallery.find((example) => example.id === id).source;
const cases = [
  [product, "tile i j k size=8,6,4; jam i factor=2", { n: 14 }],
  [leaning, "skew j by=i; tile i j size=6; tile i j size=3", { n: 17 }],
  [square, "tile i j size=T,5", { n: 13, T: 4 }],
  [square, "tile i j size=4,5; wavefront ti tj", { n: 13 }],
  [square, "tile i j size=4; peel tj first=1", { n: 11 }],
  [sourceOf("diamond-tiles"), "diamond t i size=4", { m: 9, n: 15 }],
  [sourceOf("lu"), "auto tile=4", { n: 10 }],
];

async function answer(op, request) {
  const result = await engine[op](request);
  assert.ok(result[op], JSON.stringify(result.diagnostics));
  return result[op];
}

/** The points that share an iteration of the `depth` outermost loops with `point`. */
function beside({ after }, point, depth) {
  const key = (each) =>
    `${after.nests[after.nest[each]].slice(0, depth)} ${after.values[each].slice(0, depth)}`;
  return [...after.nest.keys()].filter((each) => key(each) === key(point));
}

function pointAt({ region, plot }, statement, instance) {
  const index = region.statements.findIndex(({ name }) => name === statement);
  return plot.iterators.findIndex(
    (own, point) => plot.statement[point] === index && `${own}` === `${instance}`,
  );
}

test("each point of the plane lies in the one block that it runs in, and blocks are in order", async () => {
  for (const [source, steps, parameters] of cases) {
    const picture = await pictureOf(source, steps, parameters);
    const { plot } = picture;
    const { levels } = await answer("blocks", { source, steps, parameters });
    for (const level of levels.keys()) {
      const drawn = await answer("blocks", { source, steps, parameters, level });
      const { statement, across, down, lower, upper, blocks } = drawn;
      const focus = pointAt(picture, statement, drawn.instance);
      const own = (points) => points.filter((point) => plot.statement[point] === plot.statement[focus]);
      const inWindow = (point) =>
        plot.iterators[point].every((value, k) => lower[k] <= value && value <= upper[k]);
      const shown = own(beside(plot, focus, levels[level - 1]?.depth ?? 0)).filter(inWindow);
      const firsts = blocks.map(({ instance }) => pointAt(picture, statement, instance));
      const members = firsts.map((first) => beside(plot, first, levels[level].depth));
      for (const point of shown) {
        const at = { x: plot.iterators[point][across], y: plot.iterators[point][down] };
        assert.deepEqual(
          blocks.map(({ parts }) => parts.some((part) => holds(part, at))),
          members.map((each) => each.includes(point)),
          `${steps}, level ${level}, at ${plot.iterators[point]}`,
        );
        assert.ok(members.some((each) => each.includes(point)));
      }
      const times = firsts.map((point) => plot.after.time[point]);
      assert.deepEqual(
        times,
        times.toSorted((a, b) => a - b),
      );
      assert.equal(levels[level].instances, own(beside(plot, focus, levels[level].depth)).length);
    }
  }
});

test("a footprint has the elements that the iteration's points touch", async () => {
  for (const [source, steps, parameters] of cases) {
    const picture = await pictureOf(source, steps, parameters);
    const { plot } = picture;
    const { statement, instance, footprints } = await answer("memory", {
      source,
      steps,
      parameters,
      line: 32,
    });
    for (const [depth, own] of footprints.entries()) {
      const touches = beside(plot, pointAt(picture, statement, instance), depth).flatMap(
        (point) => plot.touches[point],
      );
      const expected = plot.arrays.flatMap(({ name }, index) => {
        const elements = touches.filter(([array]) => array === index).map((touch) => touch.slice(2));
        const distinct = (place) =>
          new Set(elements.map((each) => `${each.with(-1, place(each.at(-1)))}`)).size;
        return elements[0]?.length
          ? [[name, 8 * distinct((last) => last), 32 * distinct((last) => Math.floor(last / 4))]]
          : [];
      });
      assert.deepEqual(
        own.map(({ array, bytes, lineBytes }) => [array, bytes, lineBytes]),
        expected,
        `${steps}, depth ${depth}`,
      );
    }
  }
});

test("a buffer's cells are listed in place of its variable", async () => {
  const { source, steps } = gallery.find(({ id }) => id === "expand-and-distribute");
  const { footprints } = await answer("memory", { source, steps, parameters: { n: 100 } });
  const { array, elements } = footprints[0].find(({ buffer }) => buffer === "expanded");
  assert.deepEqual([array, elements], ["d", 100]);
  const played = withBuffers((await pictureOf(source, steps, { n: 5 })).plot);
  const buffer = played.arrays.findIndex(({ name }) => name === "expanded d");
  const written = played.touches.flat().filter(([index, writes]) => index === buffer && writes);
  assert.deepEqual(
    written.map((touch) => touch[2]),
    [0, 1, 2, 3, 4],
  );
});

test("large tiles are drawn at sizes where each loop has several, down to a register tile", async () => {
  const steps = "tile i j k size=64,256,32; jam i factor=4";
  const picture = await pictureOf(product, steps);
  const blocks = await answer("blocks", { source: product, steps });
  assert.deepEqual(blocks.parameters, { n: 512 });
  assert.deepEqual(
    blocks.levels.map(({ kind, spans }) => [kind, spans]),
    [
      ["tile", [64, 256, 32]],
      ["registerTile", [4, 1, 1]],
      ["point", [1, 1, 1]],
    ],
  );
  assert.ok(
    showsBlocks(picture, stateWith()) && !showsBlocks(picture, stateWith({ "plot.scale": "points" })),
  );
  assert.ok(!showsBlocks(await pictureOf(product, "tile i j size=4"), stateWith()));
  assert.match(
    figureSvg(picture, stateWith(), { narrow: true, yaw: 0, pitch: 0, blocks }),
    /After, n = 512.*16 tiles at k = 256/s,
  );
});
