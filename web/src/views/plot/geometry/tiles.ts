/** Finds each point's tiles from the values of the tile loops, and the outline of a set of points. */

import { type Figure, pointLoopsOf } from "../figure.ts";

/** One level of tiling. A tile is one iteration of the level's innermost tile loop. */
export interface TileLevel {
  /** By point: its tile, or -1. */
  tileOf: number[];
  /** By tile: the values of its tile loops, outermost first. */
  coordinates: number[][];
}

/** The columns of a nest that hold tile loops, by level. Tiling a loop again opens a new level. */
function tileColumns(nest: number[], pointLoops: Map<number, number>): number[][] {
  const levels: number[][] = [];
  const timesTiled = new Map<number, number>();
  for (const [column, id] of nest.entries()) {
    let tiled = pointLoops.get(id);
    if (tiled === undefined) continue;
    for (let left = nest.length; left > 0; left--) tiled = pointLoops.get(tiled) ?? tiled;
    const level = timesTiled.get(tiled) ?? 0;
    timesTiled.set(tiled, level + 1);
    levels[level] = [...(levels[level] ?? []), column];
  }
  return levels;
}

const known = new WeakMap<Figure["plot"], TileLevel[]>();

/** The tiles of the order after the steps, largest level first. */
export function tileLevelsOf({ region, plot }: Figure): TileLevel[] {
  const remembered = known.get(plot);
  if (remembered) return remembered;
  const { nests, nest, values } = plot.after;
  const pointLoops = pointLoopsOf(region);
  const columnsOfNest = nests.map((ids) => tileColumns(ids, pointLoops));
  const levels: TileLevel[] = [];
  for (let level = 0; columnsOfNest.some((columns) => columns[level]); level++) {
    const numbers = new Map<string, number>();
    const coordinates: number[][] = [];
    const tileOf = nest.map((index, point) => {
      const columns = columnsOfNest[index]?.[level];
      const last = columns?.at(-1);
      const own = values[point] ?? [];
      if (!columns || last === undefined) return -1;
      const key = `${nests[index]?.[last]}:${own.slice(0, last + 1)}`;
      const tile = numbers.get(key) ?? coordinates.push(columns.map((column) => own[column] ?? 0)) - 1;
      numbers.set(key, tile);
      return tile;
    });
    levels.push({ tileOf, coordinates });
  }
  known.set(plot, levels);
  return levels;
}

export interface Position {
  x: number;
  y: number;
}

/** The corners of the convex hull, clockwise on a screen, by Andrew's monotone chain. */
export function convexHull<T extends Position>(positions: readonly T[]): T[] {
  const sorted = [...positions]
    .sort((a, b) => a.x - b.x || a.y - b.y)
    .filter((each, k, all) => each.x !== all[k - 1]?.x || each.y !== all[k - 1]?.y);
  if (sorted.length < 3) return sorted;
  const chain = (ordered: T[]) => {
    const corners: T[] = [];
    for (const next of ordered) {
      for (let [a, b] = corners.slice(-2); a && b; [a, b] = corners.slice(-2)) {
        if ((b.x - a.x) * (next.y - a.y) - (b.y - a.y) * (next.x - a.x) > 1e-6) break;
        corners.pop();
      }
      corners.push(next);
    }
    return corners.slice(0, -1);
  };
  return [...chain(sorted), ...chain([...sorted].reverse())];
}
