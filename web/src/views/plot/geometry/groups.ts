/**
 * Takes one order of a plot, and returns the groups of points that share a set of axes.
 *
 * Statements under one outermost loop form a group. Its dimensions are its loops, matched by name, so the two
 * `j` loops of a matrix product are one axis. Tile loops are not dimensions: they are drawn as outlines.
 */

import type { Layout, Loop } from "../../../../../wasm_bindings/src/index.ts";
import { addTo, type Figure, orderOf, pointLoopsOf } from "../figure.ts";
import type { Side } from "../options.ts";

export interface Dimension {
  /** Unique in its group. */
  name: string;
  /** `j`, or `j, k` where loops that never nest share the dimension. */
  label: string;
  /** For each nest that has the dimension: its loop, and where `Layout.values` holds that loop's value. */
  members: Map<number, { loop: Loop; column: number }>;
  depth: number;
}

export interface Group {
  points: number[];
  /** In the order of the code. */
  statements: number[];
  /** Outermost first. */
  dimensions: Dimension[];
}

/** Undefined for a point outside the dimension's loops. */
export function valueAlong(layout: Layout, dimension: Dimension, point: number): number | undefined {
  const member = dimension.members.get(layout.nest[point] ?? -1);
  return member && layout.values[point]?.[member.column];
}

export function loopsAlong(dimension: Dimension): Loop[] {
  return [...new Set([...dimension.members.values()].map(({ loop }) => loop))];
}

function dimensionsOf(layout: Layout, nests: number[], loops: Map<number, Loop>): Dimension[] {
  const byName = new Map<string, Dimension>();
  for (const nest of nests) {
    let depth = 0;
    for (const [column, id] of layout.nests[nest]?.entries() ?? []) {
      const loop = loops.get(id);
      if (!loop) continue;
      let name = loop.name;
      while (byName.get(name)?.members.has(nest)) name += "′";
      const dimension = byName.get(name) ?? { name, label: name, members: new Map(), depth };
      dimension.members.set(nest, { loop, column });
      dimension.depth = Math.max(dimension.depth, depth++);
      byName.set(name, dimension);
    }
  }
  const merged: Dimension[] = [];
  for (const dimension of byName.values()) {
    const apart = (other: Dimension) =>
      ![...dimension.members.keys()].some((nest) => other.members.has(nest));
    const twin = merged.find((other) => other.depth === dimension.depth && apart(other));
    if (twin) {
      twin.label += `, ${dimension.name}`;
      for (const [nest, member] of dimension.members) twin.members.set(nest, member);
    } else merged.push(dimension);
  }
  return merged.sort((a, b) => a.depth - b.depth);
}

export function groupsOf({ region, plot }: Figure, side: Side): Group[] {
  const layout = plot[side];
  const statementOfNest = new Map<number, number>();
  for (const [point, nest] of layout.nest.entries()) statementOfNest.set(nest, plot.statement[point] ?? 0);

  // The pieces of a loop that was cut hold the same statement, and stay in one picture. Statements
  // outside all loops join only their neighbours, so that the groups are in the order in which they run.
  let families: number[][] = [];
  for (const nest of [...statementOfNest.keys()].sort((a, b) => a - b)) {
    const related = (other: number) =>
      statementOfNest.get(other) === statementOfNest.get(nest) ||
      (layout.nests[other]?.[0] === layout.nests[nest]?.[0] &&
        (layout.nests[nest]?.length > 0 || other === nest - 1));
    const joined = families.filter((family) => family.some(related));
    families = families.filter((family) => !joined.includes(family));
    families.push([...joined.flat(), nest].sort((a, b) => a - b));
  }
  families.sort(([a = 0], [b = 0]) => a - b);

  const familyOfNest = new Map(families.flatMap((family) => family.map((nest) => [nest, family])));
  const points = new Map<number[] | undefined, number[]>();
  for (const [point, nest] of layout.nest.entries()) addTo(points, familyOfNest.get(nest), point);
  const order = orderOf(region, side);
  const tiling = pointLoopsOf(order);
  const loops = new Map(order.loops.filter(({ id }) => !tiling.has(id)).map((loop) => [loop.id, loop]));
  return families.map((nests) => ({
    points: points.get(nests) ?? [],
    statements: [...new Set(nests.map((nest) => statementOfNest.get(nest) ?? 0))],
    dimensions: dimensionsOf(layout, nests, loops),
  }));
}
