/** Chooses which of a group's dimensions become axes, and where to slice the rest. */

import { addTo, clamp, extent, type Figure } from "../figure.ts";
import { type PlotOptions, type Side, sliceName } from "../options.ts";
import { type Dimension, type Group, loopsAlong, valueAlong } from "./groups.ts";

export interface Slice {
  name: string;
  value: number;
  lower: number;
  upper: number;
  /** Whether the loop has the same values before and after the steps, so that one slider moves both slices. */
  shared: boolean;
}

export interface Projection {
  /** Across, down, and in depth. Fewer in a shallow nest. */
  axes: Dimension[];
  slices: Slice[];
  /** The points in the slices, and the witness wherever it is. */
  points: number[];
}

/** Only this many dimensions compete to be axes, which keeps the search small. */
const candidateLimit = 8;

/** The names of the loops that the steps tiled, moved or gave other values. */
function namesTouched({ region }: Figure): Set<string> {
  const { loops, original } = region;
  const tiled = new Set(loops.map((loop) => loop.tile?.pointLoop));
  const byId = new Map(loops.map((loop) => [loop.id, loop]));
  const touched = new Set<string>();
  for (const loop of loops) {
    const was = original.loops.find(({ id }) => id === loop.id);
    let tilesAround = 0;
    for (let up = byId.get(loop.parent ?? -1); up; up = byId.get(up.parent ?? -1)) if (up.tile) tilesAround++;
    const moved = was && (was.value !== loop.value || was.depth !== loop.depth - tilesAround);
    if (tiled.has(loop.id) || moved) touched.add(loop.name);
  }
  return touched;
}

function keepsValues({ region }: Figure, name: string): boolean {
  const [before, after] = [region.original, region].map(({ loops }) =>
    [...new Set(loops.filter((loop) => loop.name === name).flatMap(({ formulas }) => formulas))]
      .sort()
      .join(),
  );
  return before === after;
}

/** Whether its iterations run side by side, as copies or lanes. A slice would show one of them alone. */
function runsTogether({ region }: Figure, side: Side, dimension: Dimension): boolean {
  return (
    side === "after" &&
    loopsAlong(dimension).some(
      ({ id, marks }) => marks.includes("unroll") || region.loops.some(({ groups }) => groups === id),
    )
  );
}

/**
 * Prefers, in turn: the witness in full, unrolled and lane loops, the names in `liked`, loops that the steps touched, most
 * arrows.
 */
function bestAxes(figure: Figure, side: Side, group: Group, count: number, liked: string[]): Dimension[] {
  const { arrows, witness } = figure.plot;
  const layout = figure.plot[side];
  const candidates = group.dimensions.slice(0, candidateLimit);
  if (candidates.length <= count) return candidates;

  const inGroup = new Set(group.points);
  const crossed = (source: number, sink: number) => {
    let mask = 0;
    if (!inGroup.has(source) || !inGroup.has(sink)) return mask;
    for (const [bit, dimension] of candidates.entries()) {
      const [from, to] = [valueAlong(layout, dimension, source), valueAlong(layout, dimension, sink)];
      if (from !== undefined && to !== undefined && from !== to) mask |= 1 << bit;
    }
    return mask;
  };
  const weights = new Map<number, number>();
  const weigh = (mask: number, weight: number) => weights.set(mask, (weights.get(mask) ?? 0) + weight);
  for (const [arrow, source] of arrows.source.entries()) {
    weigh(crossed(source, arrows.sink[arrow] ?? -1), 0.9 / arrows.source.length);
  }
  if (witness) weigh(crossed(witness.source, witness.sink), 100);
  const touched = namesTouched(figure);
  for (const [bit, dimension] of candidates.entries()) {
    const [lower, upper] = extent(group.points.map((point) => valueAlong(layout, dimension, point)));
    const interest =
      (runsTogether(figure, side, dimension) ? 30 : 0) +
      (liked.includes(dimension.name) ? 10 : 0) +
      (touched.has(dimension.name) ? 1 : 0);
    weigh(1 << bit, lower === upper ? -5 : interest);
  }

  let best = { score: -Infinity, chosen: candidates };
  for (let mask = 1; mask < 1 << candidates.length; mask++) {
    const chosen = candidates.filter((_, bit) => mask & (1 << bit));
    if (chosen.length !== count) continue;
    let score = 0;
    for (const [needed, weight] of weights) if ((needed & ~mask) === 0) score += weight;
    if (score > best.score + 1e-9) best = { score, chosen };
  }
  return best.chosen;
}

/** By default the innermost loop runs across and the outermost down, so points run in reading order. */
function chooseAxes(figure: Figure, side: Side, group: Group, options: PlotOptions, liked: string[]) {
  const best = bestAxes(figure, side, group, options.dimensions, liked);
  const spare = [...best.slice(-1), ...best.slice(0, -1)];
  const asked = [...new Set(options.axes[side])]
    .slice(0, spare.length)
    .map((name) => group.dimensions.find((dimension) => dimension.name === name));
  const rest = spare.filter((dimension) => !asked.includes(dimension));
  return spare.flatMap((_, place) => asked[place] ?? rest.shift() ?? []);
}

export function project(
  figure: Figure,
  side: Side,
  group: Group,
  options: PlotOptions,
  liked: string[] = [],
): Projection {
  const layout = figure.plot[side];
  const { witness } = figure.plot;
  const axes = chooseAxes(figure, side, group, options, liked);
  const slices: Slice[] = [];
  let points = group.points;
  for (const dimension of group.dimensions.filter((each) => !axes.includes(each))) {
    const along = (point: number) => valueAlong(layout, dimension, point);
    const layers = new Map<number | undefined, number[]>();
    for (const point of points) addTo(layers, along(point), point);
    layers.delete(undefined);
    const [fullest] = [...layers].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
    const [lower, upper] = extent(group.points.map(along));
    const shared = keepsValues(figure, dimension.name);
    const chosen =
      options.slices.get(sliceName(side, dimension.name)) ??
      (shared ? options.slices.get(dimension.name) : undefined);
    const wanted = chosen ?? (witness && along(witness.sink)) ?? fullest;
    const value = clamp(wanted ?? lower, lower, upper);
    slices.push({ name: dimension.name, value, lower, upper, shared });
    points = points.filter((point) => (along(point) ?? value) === value);
  }
  const stray = (point: number) => group.points.includes(point) && !points.includes(point);
  const strays = witness ? [witness.source, witness.sink].filter(stray) : [];
  return { axes, slices, points: [...points, ...strays] };
}
