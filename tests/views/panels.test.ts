/** The pure parts of playback and the graphs. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  cellOf,
  gridsOf,
  runsOf,
  snapshotAt,
  subscriptsOf,
  timelinesOf,
} from "../../web/src/views/playback/memory.ts";
import { ordinal } from "../../web/src/views/plot/words.ts";
import { jumpsOf, setsAfter } from "../../web/src/views/structure/flow-layout.ts";
import { layOutStatements } from "../../web/src/views/structure/statement-graph.ts";
import { pictureOf, square } from "./support.ts";

test("playback shows the elements that the running point touches, in either order", async () => {
  const { plot } = await pictureOf(square, "interchange i j", { n: 3 });
  const grids = gridsOf(plot);
  const at = (side, name) => {
    const { array } = grids.find((grid) => grid.name === name);
    const { read, written, touched } = snapshotAt(timelinesOf(plot, plot[side].time, grids).get(array), 1, 2);
    return [read, written, touched];
  };
  assert.deepEqual(at("before", "A"), [[3], [], [0, 3]]);
  assert.deepEqual(at("before", "B"), [[], [1], [0, 1]]);
  assert.deepEqual(at("after", "B"), [[], [3], [0, 3]]);
});

test("cells and subscripts agree for scalars, wrapped vectors and layers", () => {
  const arrays = [
    { name: "s", lower: [], upper: [] },
    { name: "v", lower: [-3], upper: [90] },
    { name: "T", lower: [1, 2, 3], upper: [4, 5, 9] },
  ];
  for (const [k, subscripts] of [[], [57], [2, 4, 8]].entries()) {
    const grid = gridsOf({ arrays })[k];
    assert.deepEqual(subscriptsOf(grid, subscripts.slice(0, -2), cellOf(grid, subscripts)), subscripts);
  }
  assert.deepEqual(runsOf([2, 3, 4, 10], 4), [
    [2, 2],
    [4, 1],
    [10, 1],
  ]);
});

test("nested jumps take separate lanes, and a pass keeps what earlier ones set", () => {
  const blocks = [[1], [2, 5], [3, 4], [2], [1], []].map((to) => ({
    successors: to.map((block) => ({ block, label: "" })),
  }));
  const jumps = jumpsOf({ blocks }).map(
    ({ from, to, back, lane }) => `${from}${back ? "↑" : "↓"}${to} in ${lane}`,
  );
  assert.deepEqual(jumps.sort(), ["1↓5 in 1", "2↓4 in 0", "3↑2 in 0", "4↑1 in 1"]);
  const passes = [
    [
      [0, "a"],
      [1, "b"],
    ],
    [[1, "c"]],
    [[0, "d"]],
  ].map((all) => ({ updates: all.map(([block, domain]) => ({ block, domain })) }));
  assert.deepEqual(
    [...setsAfter({ passes }, 1).values()].map(({ domain, changed }) => [domain, changed]),
    [
      ["a", false],
      ["c", true],
    ],
  );
});

test("the statement graph joins dependences of one kind, and keeps other kinds apart", () => {
  const dependences = ["flow", "flow", "anti"].map((kind) => ({ kind, source: "P", sink: "Q" }));
  const { edges } = layOutStatements(["P", "Q"], dependences);
  assert.deepEqual(
    edges.map((edge) => edge.dependences),
    [[0, 1], [2]],
  );
  assert.notDeepEqual(edges[0].curve, edges[1].curve);
});

test("a turn is an ordinal", () => {
  assert.deepEqual([1, 2, 3, 11, 21, 112].map(ordinal), ["1st", "2nd", "3rd", "11th", "21st", "112th"]);
});
