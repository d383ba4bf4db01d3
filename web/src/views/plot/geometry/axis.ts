/** An axis: where each value of a loop lies, in units of the distance between neighbouring points. */

import { clamp, runLength } from "../figure.ts";
import type { Dimension } from "./groups.ts";

/** A row or column of its own, for a statement that is not inside the axis's loop. */
export interface Lane {
  statement: number;
  at: number;
}

/** The values are `first + step * index` for `count` indexes. A loop that counts down has a negative step. */
export interface Axis {
  /** Absent for an axis that has lanes alone. */
  dimension?: Dimension;
  first: number;
  step: number;
  count: number;
  /** Where index 0 lies, and how far apart indexes are. */
  start: number;
  pitch: number;
  /** The indexes at which a tile begins, after a gap. Sorted; an index is listed once for each level. */
  breaks: number[];
  gap: number;
  lanes: Lane[];
  length: number;
}

export function positionAt({ start, pitch, breaks, gap }: Axis, index: number): number {
  return start + pitch * index + gap * runLength(breaks.length, (k) => (breaks[k] ?? 0) <= index);
}

/** The index that lies nearest to a position. */
export function indexNear(axis: Axis, position: number): number {
  const passed = (index: number) => (positionAt(axis, index) + positionAt(axis, index + 1)) / 2 < position;
  return clamp(runLength(axis.count, passed), 0, axis.count - 1);
}

export const indexOf = (axis: Axis, value: number) => (value - axis.first) / axis.step;
export const valueAt = (axis: Axis, index: number) => axis.first + axis.step * index;

/** The indexes between two positions whose values are round, and at least `spacing` apart. */
export function ticksOf(axis: Axis, from: number, to: number, spacing: number): number[] {
  if (axis.count === 0) return [];
  const least = Math.max(1, spacing / axis.pitch);
  const power = 10 ** Math.floor(Math.log10(least));
  const every = power * ([1, 2, 5].find((round) => round * power >= least) ?? 10);
  const phase = Math.abs(axis.step) === 1 ? axis.first * axis.step : 0;
  const ticks: number[] = [];
  const last = indexNear(axis, to);
  for (let index = Math.ceil((indexNear(axis, from) + phase) / every) * every - phase; index <= last; ) {
    ticks.push(index);
    index += every;
  }
  return ticks;
}
