/** What a gesture writes into the script, and that the engine then does what the preview showed. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { dragged, editOf, previewed } from "../../web/src/views/plot/gestures.ts";
import { withShift, withSkew, withTileSizes } from "../../web/src/views/plot/script-edits.ts";
import { dotAt, pictureOf, product, sceneFor, square } from "./support.ts";

const sizes = (...wanted) => wanted.map((size, k) => ({ reference: "ij"[k], aliases: [], size }));

test("a repeated skew changes the step, and one that undoes it removes it", () => {
  assert.equal(withSkew("skew j by=i factor=1", "j", "i", 2).script, "skew j by=i factor=3");
  assert.equal(withSkew("skew j by=i", "j", "i", 1).script, "skew j by=i factor=2");
  assert.equal(
    withSkew("reverse i; skew j by=i factor=1; tile i j size=2,2", "j", "i", -1).script,
    "reverse i; tile i j size=2,2",
  );
  assert.equal(withSkew("skew j by=i factor=1", "j", "i", -1).script, "");
});

test("a skew goes before the tiling, a shift before the fusion, and comments stay", () => {
  assert.equal(
    withSkew("# try\ntile i j size=2,2", "j", "i", 1).script,
    "# try\nskew j by=i factor=1\ntile i j size=2,2",
  );
  assert.equal(withShift("fuse P.i Q.i", "Q.i", 1).script, "shift Q.i by=1\nfuse P.i Q.i");
  assert.equal(
    withSkew("# skew j by=i factor=1", "j", "i", 1).script,
    "# skew j by=i factor=1\nskew j by=i factor=1",
  );
});

test("new sizes replace the old, and a run-time size keeps its name", () => {
  assert.equal(
    withTileSizes("tile j i size=4,8 as=a,b; parallel a", sizes(2, 3)).script,
    "tile j i size=3,2 as=a,b; parallel a",
  );
  assert.equal(withTileSizes("tile i j size=4", sizes(2, 3)).script, "tile i j size=2,3");
  const { script, parameters } = withTileSizes("tile i j size=T,4", sizes(2, 3));
  assert.deepEqual([script, parameters], ["tile i j size=T,3", { T: 2 }]);
});

async function drag(source, steps, tool, iterators, [across, down], statement = 0) {
  const scene = sceneFor(await pictureOf(source, steps, { n: 6 }), "after");
  const anchor = dotAt(scene, iterators, statement);
  const gesture = dragged(tool, anchor, { x: across * anchor.frame.unitX, y: down * anchor.frame.unitY });
  return { scene, gesture, script: editOf(scene, gesture, steps)?.script };
}

/** Each point's position from the first, in whole units. */
function form({ dots }) {
  const [first] = dots.values();
  return [...dots.values()].map(({ x, y, frame }) =>
    [(x - first.x) / frame.unitX, (y - first.y) / frame.unitY].map((d) => Math.round(d) + 0),
  );
}

test("a skew does what its preview showed, along either axis and on loops that count down", async () => {
  const falling = "for (int i = n - 1; i >= 0; i--) for (int j = 0; j < n; j++) A[i][j] = 0;";
  for (const [source, steps] of [
    [square, ""],
    [falling, ""],
    [square, "reverse j"],
    [square, "interchange i j"],
  ]) {
    for (const by of [
      [6, 0],
      [0, -6],
    ]) {
      const { scene, gesture, script } = await drag(source, steps, "skew", [2, 2], by);
      const result = sceneFor(await pictureOf(source, script, { n: 6 }), "after");
      assert.deepEqual(form(result), form(previewed(scene, gesture, steps)), script);
    }
  }
});

test("a shift moves one statement of a fused loop by what was dragged, with a stride too", async () => {
  for (const stride of [1, 2]) {
    const source = `for (int i = 0; i < n; i += ${stride}) P: A[i] = 0; for (int k = 0; k < n; k += ${stride}) Q: B[k] = 0;`;
    const { scene, gesture, script } = await drag(source, "fuse i k", "shift", [0], [2, 0], 1);
    const result = sceneFor(await pictureOf(source, script, { n: 6 }), "after");
    assert.deepEqual(form(result), form(previewed(scene, gesture, "fuse i k")), script);
  }
});

test("a box sets tile sizes in iterations, for the whole band", async () => {
  assert.equal((await drag(square, "", "tile", [0, 0], [2, 1])).script, "tile i j size=2,3");
  assert.equal((await drag(square, "", "tile", [0, 0], [2, 0])).script, "tile j size=3");
  assert.equal((await drag(square, "", "tile", [0, 0], [0.2, 0])).script, undefined);
  assert.equal((await drag(product, "", "tile", [0, 0, 0], [2, 1])).script, "tile i j k size=2,3,3");
  assert.equal(
    (await drag("for (int i = 0; i < n; i += 2) A[i] = 0;", "", "tile", [0], [2, 0])).script,
    "tile i size=2",
  );
});
