/** What a gesture writes into the script, and that the engine then does what the preview showed. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { dragged, editOf, previewed } from "../../web/src/views/plot/gestures/gestures.ts";
import { withShift, withSkew, withTileSizes } from "../../web/src/views/plot/gestures/script-edits.ts";
import { dotAt, engine, pictureOf, product, sceneFor, square } from "./support.ts";

const sizes = (...wanted) => wanted.map((size, k) => ({ reference: "ij"[k], aliases: [], size }));

async function parsed(text) {
  const { parsedSteps } = await engine.analyze({ source: square, steps: text, code: false });
  return { text, steps: parsedSteps };
}

const skewed = async (text, factor) => withSkew(await parsed(text), "j", "i", factor).script;
const tiled = async (text) => withTileSizes(await parsed(text), sizes(2, 3));

test("a repeated skew changes the step, and one that undoes it removes it", async () => {
  assert.equal(await skewed("skew j by=i factor=1", 2), "skew j by=i factor=3");
  assert.equal(await skewed("skew j by=i", 1), "skew j by=i factor=2");
  assert.equal(
    await skewed("reverse i; skew j by=i factor=1; tile i j size=2,2", -1),
    "reverse i; tile i j size=2,2",
  );
  assert.equal(await skewed("skew j by=i factor=1", -1), "");
  assert.equal(await skewed("skew j by=i only=S", 1), "skew j by=i only=S\nskew j by=i factor=1");
});

test("a skew goes before the tiling, a shift before the fusion, and comments stay", async () => {
  assert.equal(await skewed("# try\ntile i j size=2,2", 1), "# try\nskew j by=i factor=1\ntile i j size=2,2");
  assert.equal(withShift(await parsed("fuse P.i Q.i"), "Q.i", 1).script, "shift Q.i by=1\nfuse P.i Q.i");
  assert.equal(await skewed("# skew j by=i factor=1", 1), "# skew j by=i factor=1\nskew j by=i factor=1");
});

test("new sizes replace the old, and a run-time size keeps its name", async () => {
  assert.equal(
    (await tiled("tile j i size=4,8 as=a,b; parallel a")).script,
    "tile j i size=3,2 as=a,b; parallel a",
  );
  assert.equal((await tiled("tile i j size=4")).script, "tile i j size=2,3");
  const { script, parameters } = await tiled("tile i j size=T,4");
  assert.deepEqual([script, parameters], ["tile i j size=T,3", { T: 2 }]);
});

test("an edit changes one value, however the step is spelt", async () => {
  for (const [before, after] of [
    ["tile i j size=4, 8", "tile i j size=2,3"],
    ["# 😀\nTILE i, j  Size = 4 , 8 as=a, b # why", "# 😀\nTILE i, j  Size = 2,3 as=a, b # why"],
    ["tile i j size=“4, 8”; parallel ti", "tile i j size=“2,3”; parallel ti"],
  ])
    assert.equal((await tiled(before)).script, after);
  assert.equal(await skewed("Skew j factor = '2' by = i", 1), "Skew j factor = '3' by = i");
});

test("the steps that `auto` chose are edited by their own ranges", async () => {
  const { regions } = await engine.analyze({ source: square, steps: "auto tile=4", code: false });
  const [{ script, parsedScript }] = regions;
  const edit = withTileSizes({ text: `# mine\n${script}`, steps: parsedScript, base: 7 }, sizes(2, 3));
  assert.match(script, /size=4,4/);
  assert.equal(edit.script, `# mine\n${script.replace("size=4,4", "size=2,3")}`);
});

async function drag(source, steps, tool, iterators, [across, down], statement = 0) {
  const scene = sceneFor(await pictureOf(source, steps, { n: 6 }), "after");
  const anchor = dotAt(scene, iterators, statement);
  const gesture = dragged(tool, anchor, { x: across * anchor.frame.unitX, y: down * anchor.frame.unitY });
  return { scene, gesture, script: editOf(scene, gesture, await parsed(steps))?.script };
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
      assert.deepEqual(form(result), form(previewed(scene, gesture, await parsed(steps))), script);
    }
  }
});

test("a shift moves one statement of a fused loop by what was dragged, with a stride too", async () => {
  for (const stride of [1, 2]) {
    const source = `for (int i = 0; i < n; i += ${stride}) P: A[i] = 0; for (int k = 0; k < n; k += ${stride}) Q: B[k] = 0;`;
    const { scene, gesture, script } = await drag(source, "fuse i k", "shift", [0], [2, 0], 1);
    const result = sceneFor(await pictureOf(source, script, { n: 6 }), "after");
    assert.deepEqual(form(result), form(previewed(scene, gesture, await parsed("fuse i k"))), script);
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
