/**
 * Takes one order of a plot, and places its points on axes, whatever the size of the screen.
 *
 * No point hides another. Separate nests get separate facets; a statement outside an axis's loop gets a lane
 * beside the others; and statements that share an iteration get slots within its cell. In the order after
 * the steps, tiles are drawn apart.
 */

import type { Layout } from "../../../../../wasm_bindings/src/index.ts";
import { addTo, extent, type Figure } from "../figure.ts";
import { type PlotOptions, type Side, sliceKey, sliceName } from "../options.ts";
import { type Axis, indexOf, positionAt } from "./axis.ts";
import { type Dimension, type Group, groupsOf, loopsAlong, valueAlong } from "./groups.ts";
import { project, type Slice } from "./projection.ts";
import { tileLevelsOf } from "./tiles.ts";

/** A point's position along each axis of its facet. */
export interface Place {
  point: number;
  across: number;
  down: number;
  deep: number;
}

export interface Facet {
  group: Group;
  across: Axis;
  down: Axis;
  deep?: Axis;
  slices: Slice[];
  places: Place[];
}

export interface Space {
  figure: Figure;
  side: Side;
  facets: Facet[];
}

/** A stride up to this one is drawn with its holes; a longer one is closed up. */
const strideShown = 3;

const gcd = (a: number, b: number): number => (b === 0 ? Math.abs(a) : gcd(b, a % b));

/** The slot of each statement that shares a position with another. Earlier statements get lower slots. */
function slotsOf({ plot }: Figure, layout: Layout, group: Group, axes: Dimension[]): Map<number, number> {
  const slots = new Map<number, number>();
  if (group.statements.length < 2) return slots;
  const cells = new Map<number, string[]>();
  for (const point of group.points) {
    const values = axes.map((dimension) => valueAlong(layout, dimension, point));
    if (!values.includes(undefined)) addTo(cells, plot.statement[point] ?? 0, values.join());
  }
  const lastIn = new Map<string, number>();
  for (const statement of group.statements) {
    const own = cells.get(statement) ?? [];
    for (const other of new Set(own.map((cell) => lastIn.get(cell)))) {
      if (other === undefined) continue;
      slots.set(other, slots.get(other) ?? 0);
      slots.set(statement, Math.max(slots.get(statement) ?? 0, (slots.get(other) ?? 0) + 1));
    }
    for (const cell of own) lastIn.set(cell, statement);
  }
  return slots;
}

/** The indexes before which no tile is cut in two, where tiles have any width along the axis. */
function breaksOf(figure: Figure, group: Group, indexOfPoint: (point: number) => number | undefined) {
  const breaks: number[] = [];
  for (const { tileOf } of tileLevelsOf(figure)) {
    const indexes = new Map<number, (number | undefined)[]>();
    for (const point of group.points) {
      const index = indexOfPoint(point);
      if (index !== undefined && tileOf[point] !== -1) addTo(indexes, tileOf[point] ?? 0, index);
    }
    const spans = [...indexes.values()].map(extent).sort(([a], [b]) => a - b);
    if (spans.every(([from, to]) => from === to)) continue;
    let reach = spans[0]?.[1] ?? 0;
    for (const [from, to] of spans) {
      if (from > reach) breaks.push(from);
      reach = Math.max(reach, to);
    }
  }
  return breaks.sort((a, b) => a - b);
}

function axisOf(
  figure: Figure,
  side: Side,
  group: Group,
  dimension: Dimension | undefined,
  pitch: number,
  gap: number,
  shared?: [number, number],
): Axis {
  const along = (point: number) => dimension && valueAlong(figure.plot[side], dimension, point);
  const values = group.points.map(along);
  const [lower, upper] = shared ?? extent(values);
  const stride = values.reduce((sofar: number, value) => gcd(sofar, (value ?? lower) - lower), upper - lower);
  const unit = stride > strideShown ? stride : 1;
  const descending = dimension !== undefined && loopsAlong(dimension).every((loop) => loop.descending);
  const axis: Axis = {
    dimension,
    first: descending ? upper : lower,
    step: descending ? -unit : unit,
    count: dimension ? (upper - lower) / unit + 1 : 0,
    start: 0,
    pitch,
    breaks: [],
    gap,
    lanes: [],
    length: 0,
  };
  if (side === "after") {
    axis.breaks = breaksOf(figure, group, (point) => {
      const value = along(point);
      return value === undefined ? undefined : indexOf(axis, value);
    });
  }

  const outside = new Set(
    group.points.filter((_, k) => values[k] === undefined).map((p) => figure.plot.statement[p]),
  );
  const firstInside = group.statements.findIndex((statement) => !outside.has(statement));
  const laneWidth = dimension ? 1.15 : 1.9;
  const addLanes = (statements: number[]) => {
    for (const statement of statements.filter((each) => outside.has(each))) {
      axis.lanes.push({ statement, at: axis.length + laneWidth / 2 });
      axis.length += laneWidth;
    }
  };
  addLanes(group.statements.slice(0, Math.max(0, firstInside)));
  axis.start = axis.length + pitch / 2;
  if (dimension) axis.length = positionAt(axis, axis.count - 1) + pitch / 2;
  addLanes(group.statements.slice(Math.max(0, firstInside)));
  return axis;
}

/** Single loops whose ranges meet are drawn over one range, so that equal values line up. */
function sharedRange(layout: Layout, groups: Group[], group: Group): [number, number] | undefined {
  const rangeOf = ({ points, dimensions: [only, second] }: Group) =>
    only && !second ? extent(points.map((point) => valueAlong(layout, only, point))) : undefined;
  const own = rangeOf(group);
  const meets = (range?: [number, number]) => own && range && range[0] <= own[1] && own[0] <= range[1];
  return own && extent(groups.map(rangeOf).filter(meets).flat());
}

export function spaceOf(figure: Figure, side: Side, options: PlotOptions, liked: string[] = []): Space {
  const layout = figure.plot[side];
  const groups = groupsOf(figure, side);
  const facets = groups.map((group): Facet => {
    const { axes, slices, points } = project(figure, side, group, options, liked);
    const slots = axes.length > 1 ? slotsOf(figure, layout, group, axes) : new Map<number, number>();
    const [, lastSlot] = extent(slots.values());
    // Statements in separate inner loops run row after row; those in one body, one just after another.
    const inRows = axes[0] !== undefined && loopsAlong(axes[0]).length > 1;
    const [slotAcross, slotDown] = inRows ? [0, 0.9] : [0.6, 0.6];
    // Gaps between tiles must show from afar, and through a solid.
    const gap = axes.length > 2 ? 1.2 : Math.max(0.55, Math.sqrt(group.points.length) / 70);
    const shared = sharedRange(layout, groups, group);
    const across = axisOf(figure, side, group, axes[0], 1 + slotAcross * lastSlot, gap, shared);
    const down = axisOf(figure, side, group, axes[1], 1 + slotDown * lastSlot, gap);
    const deep = axes[2] && axisOf(figure, side, group, axes[2], 1, gap);
    const places = points.map((point): Place => {
      const statement = figure.plot.statement[point] ?? 0;
      const slot = (slots.get(statement) ?? lastSlot / 2) - lastSlot / 2;
      const on = (axis: Axis, spread: number) => {
        const value = axis.dimension && valueAlong(layout, axis.dimension, point);
        if (value === undefined) return axis.lanes.find((lane) => lane.statement === statement)?.at ?? 0;
        return positionAt(axis, indexOf(axis, value)) + slot * spread;
      };
      return {
        point,
        across: on(across, slotAcross),
        down: on(down, slotDown),
        deep: deep ? on(deep, 0) : 0,
      };
    });
    return { group, across, down, deep, slices, places };
  });
  return { figure, side, facets };
}

export function axesOf({ across, down, deep }: Facet): Axis[] {
  return deep ? [across, down, deep] : [across, down];
}

/** A loop of copies or lanes also goes by the name of the loop that it was made from. */
function axisNamesOf({ region }: Figure, { facets }: Space): string[] {
  const dimensions = facets.flatMap(axesOf).flatMap((axis) => axis.dimension ?? []);
  const ids = dimensions.flatMap(loopsAlong).map(({ id }) => id);
  const origins = region.loops.filter(({ groups }) => groups !== undefined && ids.includes(groups));
  return [...dimensions, ...origins].map(({ name }) => name);
}

/** The spaces of some sides. The original order takes the axes of the new one, where it has them. */
export function spacesOf(figure: Figure, sides: Side[], options: PlotOptions): Space[] {
  const after = sides.includes("after") ? spaceOf(figure, "after", options) : undefined;
  const liked = after && axisNamesOf(figure, after);
  return sides.map((side) => (side === "after" && after) || spaceOf(figure, side, options, liked));
}

/** One slice for each name, over all facets. */
export function slicesOf({ facets }: Space): Slice[] {
  const byName = new Map<string, Slice[]>();
  for (const slice of facets.flatMap((facet) => facet.slices)) addTo(byName, slice.name, slice);
  return [...byName].map(([name, slices]) => {
    const [lower, upper] = extent(slices.flatMap((slice) => [slice.lower, slice.upper]));
    return { ...slices[0], name, lower, upper, value: extent(slices.map((slice) => slice.value))[1] };
  });
}

/** The view settings that move the slices to where they show a point. */
export function slicesThrough({ figure, side, facets }: Space, point: number): [string, number][] {
  return facets.flatMap(({ group, slices }) =>
    group.dimensions.flatMap((dimension): [string, number][] => {
      const value = valueAlong(figure.plot[side], dimension, point);
      const sliced = slices.some(({ name }) => name === dimension.name);
      return sliced && value !== undefined ? [[sliceKey(sliceName(side, dimension.name)), value]] : [];
    }),
  );
}
