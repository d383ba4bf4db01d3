/** Replays a plot's accesses: takes a moment, and returns what each array looks like then. */

import type { Plot } from "../../../../wasm_bindings/src/index.ts";
import { addTo, clamp, runLength } from "../plot/figure.ts";

/** An array's last two dimensions as a grid. A long vector wraps; further dimensions are shown in layers. */
export interface Grid {
  array: number;
  name: string;
  lower: number[];
  upper: number[];
  columns: number;
  rows: number;
  /** The pixels of a cell's side. */
  cell: number;
}

export function gridsOf({ arrays }: Plot): Grid[] {
  return arrays.flatMap(({ name, lower, upper }, array) => {
    const extents = lower.map((low, k) => upper[k] - low + 1);
    if (extents.some((length) => length <= 0)) return [];
    const length = extents.at(-1) ?? 1;
    const columns =
      extents.length === 1 && length > 24 ? Math.max(20, 10 * Math.ceil(Math.sqrt(length) / 10)) : length;
    const rows = extents.length === 1 ? Math.ceil(length / columns) : (extents.at(-2) ?? 1);
    const cell = Math.min(
      Math.floor(Math.min(16, 290 / columns, 136 / rows)) || Infinity,
      290 / columns,
      290 / rows,
    );
    return { array, name, lower, upper, columns, rows, cell };
  });
}

export function cellOf({ lower, columns }: Grid, subscripts: readonly number[]): number {
  const offset = (back: number) => (subscripts.at(-back) ?? 0) - (lower.at(-back) ?? 0);
  return offset(2) * columns + offset(1);
}

/** The subscripts of a cell, which is first brought into the array. */
export function subscriptsOf(
  { lower, upper, columns }: Grid,
  layer: readonly number[],
  cell: number,
): number[] {
  const offsets =
    lower.length < 2 ? [cell].slice(0, lower.length) : [Math.floor(cell / columns), cell % columns];
  const first = lower.length - offsets.length;
  return [
    ...layer,
    ...offsets.map((offset, k) => clamp(lower[first + k] + offset, lower[first + k], upper[first + k])),
  ];
}

interface Touch {
  moment: number;
  cell: number;
  layer: string;
  written: boolean;
}

export interface Timeline {
  /** An array's accesses, in the order in which they happen. */
  touches: Touch[];
  /** By layer, the first access to each cell, in the order of the cells. */
  firsts: Map<string, Touch[]>;
  /** How many layers to show side by side: as many as one point touches. */
  layers: number;
}

const mostLayers = 5;

/** Each layer is its leading subscripts, joined. */
export function layersTouched(plot: Plot, point: number, array: number): string[] {
  const own = plot.touches[point]?.filter(([each]) => each === array) ?? [];
  return [...new Set(own.map((touch) => touch.slice(2, -2).join()))];
}

/** By array. `clock` gives each point's moment. */
export function timelinesOf(plot: Plot, clock: number[], grids: Grid[]): Map<number, Timeline> {
  const touchesOf = new Map<number, Touch[]>();
  const layersOf = new Map<number, number>();
  const gridOf = new Map(grids.map((grid) => [grid.array, grid]));
  for (const point of [...clock.keys()].sort((a, b) => clock[a] - clock[b])) {
    for (const { array, lower } of grids) {
      if (lower.length > 2)
        layersOf.set(array, Math.max(layersOf.get(array) ?? 1, layersTouched(plot, point, array).length));
    }
    for (const [array, written, ...subscripts] of plot.touches[point] ?? []) {
      const grid = gridOf.get(array);
      const layer = subscripts.slice(0, -2).join();
      if (grid)
        addTo(touchesOf, array, {
          moment: clock[point],
          cell: cellOf(grid, subscripts),
          layer,
          written: written === 1,
        });
    }
  }
  return new Map(
    grids.map(({ array }) => {
      const touches = touchesOf.get(array) ?? [];
      const firsts = new Map<string, Touch[]>();
      for (const touch of touches.toSorted((a, b) => a.cell - b.cell)) {
        if (firsts.get(touch.layer)?.at(-1)?.cell !== touch.cell) addTo(firsts, touch.layer, touch);
      }
      return [array, { touches, firsts, layers: Math.min(layersOf.get(array) ?? 1, mostLayers) }];
    }),
  );
}

/** Each list of cells is sorted. */
export interface Snapshot {
  /** The leading subscripts of its layer. */
  layer: number[];
  /** Cells touched at this very moment. */
  read: number[];
  written: number[];
  /** Cells touched within the last `memory` moments, and all that have been touched. */
  recent: number[];
  touched: number[];
}

/** The layers to show, in the order of their subscripts: those `wanted`, then those touched last, or else next. */
export function layersAt({ touches, layers }: Timeline, now: number, wanted: string[]): string[] {
  const done = runLength(touches.length, (k) => touches[k].moment <= now);
  const reach = 256;
  const near = [
    ...touches.slice(Math.max(0, done - reach), done).reverse(),
    ...touches.slice(done, done + reach),
  ];
  const shown = [...new Set([...wanted, ...near.map(({ layer }) => layer)])].slice(0, layers);
  return shown.sort(new Intl.Collator("en", { numeric: true }).compare);
}

/** Before playback, `now` is -1. */
export function snapshotAt({ touches, firsts }: Timeline, now: number, memory: number, key = ""): Snapshot {
  const doneBy = (moment: number) => runLength(touches.length, (k) => touches[k].moment <= moment);
  const cellsSince = (moment: number, written?: boolean) => {
    const wanted = (touch: Touch) => touch.layer === key && touch.written === (written ?? touch.written);
    const cells = touches
      .slice(doneBy(moment), doneBy(now))
      .filter(wanted)
      .map(({ cell }) => cell);
    return [...new Set(cells)].sort((a, b) => a - b);
  };
  return {
    layer: key === "" ? [] : key.split(",").map(Number),
    read: cellsSince(now - 1, false),
    written: cellsSince(now - 1, true),
    recent: cellsSince(now - memory),
    touched: (firsts.get(key) ?? []).filter(({ moment }) => moment <= now).map(({ cell }) => cell),
  };
}

/** Sorted cells as runs within rows: [first cell, length]. */
export function runsOf(cells: readonly number[], columns: number): [number, number][] {
  const runs: [number, number][] = [];
  for (const cell of cells) {
    const last = runs[runs.length - 1];
    if (last && last[0] + last[1] === cell && cell % columns !== 0) last[1]++;
    else runs.push([cell, 1]);
  }
  return runs;
}

/** The plot with each buffer as one more array, named after the array that it stands for. */
export function withBuffers(plot: Plot): Plot {
  const { arrays, buffers, cells, touches } = plot;
  if (!buffers || !cells) return plot;
  const renumbered = ([buffer, ...rest]: number[]) => [arrays.length + buffer, ...rest];
  return {
    ...plot,
    arrays: [
      ...arrays,
      ...buffers.map(({ array, purpose, lower, upper }) => ({
        name: `${purpose} ${arrays[array].name}`,
        lower,
        upper,
      })),
    ],
    touches: touches.map((own, point) => [...own, ...cells[point].map(renumbered)]),
  };
}
