/** A region with its plot, and the names that people use for what is in them. */

import type { DependenceKind, Order, Plot, Region } from "../../../../wasm_bindings/src/index.ts";
import type { Side } from "./options.ts";

export interface Figure {
  readonly region: Region;
  readonly plot: Plot;
}

export function orderOf(region: Region, side: Side): Order {
  return side === "before" ? region.original : region;
}

/**
 * For each loop that counts tiles, the loop within one tile. `unroll factor=` and `jam` leave the same pair:
 * a loop over groups of iterations, and inside it an unrolled loop over one group.
 */
export function pointLoopsOf({ loops }: Order): Map<number, number> {
  return new Map(
    loops.flatMap(({ id, tile, groups = tile?.pointLoop }) => (groups === undefined ? [] : [[id, groups]])),
  );
}

export function statementName({ region }: Figure, statement: number | undefined): string {
  return region.statements[statement ?? -1]?.name ?? "?";
}

/** `S(2,0)`. */
export function pointName(figure: Figure, point: number): string {
  const { statement, iterators } = figure.plot;
  return `${statementName(figure, statement[point])}(${iterators[point]?.join(",")})`;
}

/** `A[1][1]`, from one of `Plot.touches`. */
export function elementName({ plot }: Figure, [array = 0, , ...subscripts]: number[]): string {
  return `${plot.arrays[array]?.name}${subscripts.map((subscript) => `[${subscript}]`).join("")}`;
}

export type ArrowKind = DependenceKind | "violated";

export function arrowKind({ region, plot }: Figure, arrow: number): ArrowKind {
  if (plot.arrows.violated[arrow]) return "violated";
  return region.dependences[plot.arrows.dependence[arrow] ?? -1]?.kind ?? "flow";
}

/** `1 point`, `20,000 points`. */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The least and greatest of some numbers, which may be too many to spread into `Math.min`. */
export function extent(values: Iterable<number | undefined>): [number, number] {
  let [least, greatest] = [Infinity, -Infinity];
  for (const value of values) {
    if (value === undefined) continue;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  return least <= greatest ? [least, greatest] : [0, 0];
}

export function clamp(value: number, least: number, greatest: number): number {
  return Math.max(least, Math.min(greatest, value));
}

export function addTo<K, V>(groups: Map<K, V[]>, key: K, value: V): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/** The number of integers from 0 for which `holds`, which must hold for an initial run of them. */
export function runLength(limit: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, limit];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
