/**
 * Makes the starter: the engine with only the functions that draw the gallery's C examples under their steps.
 *
 * Every other function is a trap. So the starter gives the whole engine's answer or none, and after a trap the
 * page fetches the whole engine and asks again.
 */

import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Example } from "../examples/gallery.js";
import { ask, instantiate } from "../wasm_bindings/src/worker/module.js";
import { root } from "./cache.js";
import { reorderFunctions } from "./function-order.js";
import { binaryen, functionBodies, withBodies } from "./wasm-file.js";

/** No locals, `unreachable`, `end`. */
const trap = Buffer.from([0, 0, 11]);
/** Binaryen's profile has a hash, and then for each function when it first ran, or 0. */
const hashBytes = 8;

/** What people try first on a nest of two loops, legal or not. */
const commonScripts = [
  "interchange i j",
  "reverse i",
  "parallel i",
  "tile i j size=4",
  "skew j by=i; tile i j size=4",
];
const commonExamples = ["bare-nest", "illegal-interchange", "transpose", "triangle"];

/** What the page asks before it shows its first picture and its code. */
async function firstRequests(): Promise<object[]> {
  const gallery = join(root, "examples/gallery");
  const examples: Example[] = JSON.parse(await readFile(join(gallery, "index.json"), "utf8")).examples;
  const requests: object[] = [];
  for (const { id, file, steps: own, parameters } of examples) {
    if (!file.endsWith(".c") || /\bauto\b/.test(own)) continue;
    const whole = await readFile(join(gallery, file), "utf8");
    // People paste a nest without its function too, and the types of its names are then inferred.
    const bare = /^void [^{]*\{\n(.*)\}\s*$/ms.exec(whole)?.[1] ?? whole;
    const others = commonExamples.includes(id) ? commonScripts : [];
    for (const [source, steps] of [[whole, own], ...[own, ...others].map((steps) => [bare, steps])]) {
      const input = { source, steps, region: 1 };
      requests.push(
        { op: "outline", steps },
        { op: "analyze", ...input, code: false },
        { op: "plot", ...input, parameters },
        { op: "analyze", ...input, emit: source === whole ? "openmp" : "c" },
      );
    }
  }
  return requests;
}

/** `folder` holds the linked engine.js and engine.wasm. */
export async function makeStarter(folder: string, to: string): Promise<void> {
  const [whole, draft] = [join(folder, "engine.wasm"), `${to}.draft`];
  await binaryen("wasm-split", whole, draft, ["--instrument"]);
  const { instance, memory, exports } = await instantiate({
    script: pathToFileURL(join(folder, "engine.js")).href,
    code: await WebAssembly.compile(await readFile(draft)),
  });
  for (const request of await firstRequests()) ask(instance, JSON.stringify(request));

  const wasm = await readFile(whole);
  const bodies = functionBodies(wasm);
  const size = hashBytes + 4 * bodies.length;
  const profile = instance._malloc(size);
  (exports.__write_profile as (address: number, size: number) => number)(profile, size);
  const ran = new Uint32Array(memory.buffer, profile + hashBytes, bodies.length);
  await writeFile(
    draft,
    withBodies(
      wasm,
      bodies.map((body, k) => (ran[k] > 0 ? body : trap)),
    ),
  );
  const tidying = [
    "--duplicate-function-elimination",
    "--remove-unused-module-elements",
    "--reorder-functions",
  ];
  await binaryen("wasm-opt", draft, draft, tidying);
  await reorderFunctions(draft, to);
}
