/**
 * Reorders a wasm module's functions so that it gzips about a tenth smaller. Their code is unchanged.
 *
 * gzip sees only the last 32 KB, and the linker scatters look-alikes, such as the instances of one
 * template. So the next function is always the one that shares most with those just placed.
 */

import { readFile, rename, writeFile } from "node:fs/promises";
import { binaryen, functionBodies, leb128 } from "./wasm-file.js";

const gramBytes = 6;
const windowBytes = 24_000;
/** A sequence that is in more functions than this is in every window anyway. */
const mostHolders = 200;
/** Indices below this take one byte, and the linker has given them to the functions that are called most. */
const shortIndices = 128;

/** The bodies' indices in their new order. The first `fixed` keep their places. */
function similarFirst(bodies: Buffer[], fixed: number): number[] {
  const grams = new Map<number, { holders: number[]; inWindow: number }>();
  const gramsOf = bodies.map((body, index) => {
    const keys = new Set<number>();
    for (let at = 0; at + gramBytes <= body.length; at++) keys.add(body.readUIntLE(at, gramBytes));
    return [...keys].map((key) => {
      const gram = grams.get(key) ?? { holders: [], inWindow: 0 };
      grams.set(key, gram);
      gram.holders.push(index);
      return gram;
    });
  });

  const likeness = new Float64Array(bodies.length);
  let size = 0;
  const slide = (index: number, change: 1 | -1) => {
    size += change * bodies[index].length;
    for (const gram of gramsOf[index]) {
      gram.inWindow += change;
      if (gram.holders.length > mostHolders || gram.inWindow !== Math.max(change, 0)) continue;
      const weight = change / Math.sqrt(gram.holders.length);
      for (const holder of gram.holders) likeness[holder] += weight / (gramsOf[holder].length + 20);
    }
  };

  const order: number[] = [];
  const left = [...bodies.keys()];
  for (let oldest = 0; left.length > 0; ) {
    let best = 0;
    for (let at = 1; order.length >= fixed && at < left.length; at++) {
      if (likeness[left[at]] > likeness[left[best]]) best = at;
    }
    order.push(...left.splice(best, 1));
    slide(order[order.length - 1], 1);
    while (size > windowBytes && oldest < order.length - 1) slide(order[oldest++], -1);
  }
  return order;
}

/** A `name` section that gives function k the name `names[k]`. */
function nameSection(names: string[]): Buffer {
  const sized = (bytes: number[]) => [...leb128(bytes.length), ...bytes];
  const text = (name: string) => sized([...Buffer.from(name)]);
  const entries = [
    ...leb128(names.length),
    ...names.flatMap((name, index) => [...leb128(index), ...text(name)]),
  ];
  return Buffer.from([0, ...sized([...text("name"), 1, ...sized(entries)])]);
}

/** Binaryen does the renumbering: each function is named by its new place, and it sorts them by name. */
export async function reorderFunctions(from: string, to: string): Promise<void> {
  const wasm = await readFile(from);
  const imports = WebAssembly.Module.imports(await WebAssembly.compile(wasm));
  const imported = imports.filter(({ kind }) => kind === "function").length;
  const bodies = functionBodies(wasm);
  const places = [...Array(imported + bodies.length).keys()];
  for (const [place, index] of similarFirst(bodies, shortIndices - imported).entries()) {
    places[imported + index] = imported + place;
  }
  const names = places.map((place) => `f${String(place).padStart(7, "0")}`);
  const draft = `${to}.tmp`;
  await writeFile(draft, Buffer.concat([wasm, nameSection(names)]));

  await binaryen("wasm-opt", draft, draft, [
    "--reorder-functions-by-name",
    "--generate-stack-ir",
    "--optimize-stack-ir",
  ]);
  await rename(draft, to);
}
