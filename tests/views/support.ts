/** Pictures from the real engine, as the page would hold them. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { examples } from "../../examples/gallery.ts";
import { createEngine } from "../../wasm_bindings/src/node.ts";
import { emptyState } from "../../web/src/core/state.ts";
import { sceneOf } from "../../web/src/views/plot/geometry/scene.ts";
import { spaceOf } from "../../web/src/views/plot/geometry/space.ts";
import { plotOptionsOf } from "../../web/src/views/plot/options.ts";

export const engine = createEngine();

export const leaning = `for (int i = 1; i < n; i++) for (int j = 0; j < n - 1; j++) S: A[i][j] = A[i - 1][j + 1] + 1;`;
export const square = `for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) S: B[i][j] = A[j][i];`;
export const product = `for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
  S: C[i][j] += A[i][k] * B[k][j];`;

/** All but LLVM IR, whose module may not be built yet. */
export const gallery = examples
  .filter(({ file }) => !file.endsWith(".ll"))
  .map((example) => ({
    ...example,
    source: readFileSync(new URL(`../../examples/gallery/${example.file}`, import.meta.url), "utf8"),
  }));

export async function pictureOf(source, steps = "", parameters = {}) {
  const input = { source, steps };
  const analysis = await engine.analyze({ ...input, code: false });
  const { plot, diagnostics } = await engine.plot({ ...input, parameters });
  assert.ok(plot, JSON.stringify(diagnostics));
  return { input, analysis, region: analysis.regions[0], plot };
}

export const stateWith = (view = {}, name = "") => ({ ...emptyState, name, view });
export const optionsWith = (view = {}) => plotOptionsOf(stateWith(view));

export function sceneFor(picture, side, view = {}, size = { width: 600, height: 400 }) {
  return sceneOf(spaceOf(picture, side, optionsWith(view)), size);
}

export function dotAt(scene, iterators, statement = 0) {
  const { plot } = scene.space.figure;
  const matches = (own, point) => plot.statement[point] === statement && `${own}` === `${iterators}`;
  return scene.dots.get(plot.iterators.findIndex(matches));
}
