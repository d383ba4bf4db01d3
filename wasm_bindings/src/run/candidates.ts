/** The scripts that a search tries: each order of a region's deepest permutable bands, tiled or not. */

import type { Loop, Region } from "../protocol.js";

/** A legal script, and the bands that it leaves, as the names that steps call their loops by. */
export interface Ordering {
  label: string;
  script: string;
  bands: string[][];
}

/** Beyond this many loops, orders are too many to try. */
const mostLoops = 4;

const joined = (...parts: string[]) => parts.filter(Boolean).join("\n");

/** The permutable bands of at least two loops that lie in no other. */
function bandsOf({ loops }: Region): Loop[][] {
  const bands: Loop[][] = [];
  for (let k = 0; k < loops.length; ) {
    const { permutable } = loops[k];
    // A band's loops are perfectly nested, so they follow each other in the list.
    if (permutable >= 2) bands.push(loops.slice(k, k + permutable).slice(-mostLoops));
    k += Math.max(permutable, 1);
  }
  return bands;
}

function permutations(size: number): number[][] {
  if (size === 0) return [[]];
  return permutations(size - 1).flatMap((rest) =>
    Array.from({ length: size }, (_, k) => [
      ...rest.slice(0, size - 1 - k),
      size - 1,
      ...rest.slice(size - 1 - k),
    ]),
  );
}

/** The interchanges that turn `names` into `wanted`. */
function interchanges(names: string[], wanted: string[]): string[] {
  const now = [...names];
  return wanted.flatMap((name, k) => {
    if (now[k] === name) return [];
    const step = `interchange ${now[k]} ${name}`;
    now[now.indexOf(name)] = now[k];
    return [step];
  });
}

/** `region` is what `script` makes. The deepest bands are permuted alike, and all bands are tiled. */
export function orderings(region: Region, script: string, title: string): Ordering[] {
  const bands = bandsOf(region);
  const depth = Math.max(0, ...bands.map((band) => band.length));
  return permutations(depth).map((order) => {
    const permuted = bands.map((band) => (band.length === depth ? order.map((k) => band[k]) : band));
    const references = (band: Loop[]) => band.map(({ reference }) => reference);
    const steps = bands.flatMap((band, k) => interchanges(references(band), references(permuted[k])));
    const names = permuted.find((band) => band.length === depth)?.map(({ name }) => name) ?? [];
    return {
      label: [title, ...names].filter(Boolean).join(" "),
      script: joined(script, ...steps),
      bands: permuted.map(references),
    };
  });
}

export function tiled({ script, bands }: Ordering, [outer, inner]: [number, number]): string {
  const steps = bands.map(
    (band) => `tile ${band.join(" ")} size=${band.map((_, k) => (k + 1 < band.length ? outer : inner))}`,
  );
  return joined(script, ...steps);
}
