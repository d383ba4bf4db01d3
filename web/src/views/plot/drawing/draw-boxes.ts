/** The axes of a solid plot: each facet's box, with ticks and a title along three of its edges. */

import { clamp, statementName } from "../figure.ts";
import { type Axis, positionAt, ticksOf, valueAt } from "../geometry/axis.ts";
import { type Project, type Size, shortened, titleWidth } from "../geometry/scene.ts";
import type { Space } from "../geometry/space.ts";
import type { Position } from "../geometry/tiles.ts";
import type { Axes } from "./draw-axes.ts";
import { polyline, shape } from "./shapes.ts";

/** A place in a box, as a share of each of its sides: across, down and deep. */
type Shares = [number, number, number];

/** For each of those axes, where the edge that has its ticks begins. */
const rulerStarts: Shares[] = [
  [0, 1, 0],
  [0, 0, 0],
  [1, 1, 0],
];

/** Draws `axis` along one edge, with its labels on the side away from `middle`. */
function drawRuler(
  space: Space,
  size: Size,
  axis: Axis,
  [from, to]: Position[],
  middle: Position,
  axes: Axes,
) {
  const length = Math.max(1, Math.hypot(to.x - from.x, to.y - from.y));
  const normal = { x: (from.y - to.y) / length, y: (to.x - from.x) / length };
  const outward = normal.x * (from.x - middle.x) + normal.y * (from.y - middle.y) < 0 ? -1 : 1;
  const beside = (position: number, distance: number) => ({
    x: from.x + ((to.x - from.x) * position) / axis.length + outward * normal.x * distance,
    y: from.y + ((to.y - from.y) * position) / axis.length + outward * normal.y * distance,
  });
  const label = (position: number, text: string) =>
    axes.labels.push({ ...beside(position, 12), text, anchor: "middle", ink: "muted", size: 11 });
  const spacing = (22 * axis.length) / length;
  for (const index of ticksOf(axis, 0, axis.length, spacing))
    label(positionAt(axis, index), `${valueAt(axis, index)}`);
  if (spacing < 1.5)
    for (const lane of axis.lanes) label(lane.at, shortened(statementName(space.figure, lane.statement), 3));
  if (!axis.dimension) return;
  const text = shortened(axis.dimension.label, 10);
  const { x, y } = beside(axis.length / 2, 24 + titleWidth(text) / 2);
  axes.titles.push({ axis, text, x: clamp(x, 16, size.width - 16), y: clamp(y, 13, size.height - 13) });
}

export function drawBoxes(space: Space, size: Size, project: Project): Axes {
  const [edges, rulers]: Position[][][] = [[], []];
  const axes: Axes = { grid: [], rulers: [], labels: [], titles: [] };
  for (const facet of space.facets) {
    const sides = [facet.across, facet.down, facet.deep];
    const at = (shares: number[]) => {
      const [across, down, deep] = shares.map((share, k) => share * (sides[k]?.length ?? 0));
      return project(facet, { across, down, deep });
    };
    for (const [k, axis] of sides.entries()) {
      const edge = (start: number[]) => [at(start), at(start.with(k, 1))];
      for (const one of [0, 1]) for (const other of [0, 1]) edges.push(edge([one, other].toSpliced(k, 0, 0)));
      if (!axis) continue;
      rulers.push(edge(rulerStarts[k]));
      drawRuler(space, size, axis, edge(rulerStarts[k]), at([0.5, 0.5, 0.5]), axes);
    }
  }
  axes.grid.push(
    shape("grid", edges, { stroke: "line" }, polyline),
    shape("axes", rulers, { stroke: "line-strong" }, polyline),
  );
  return axes;
}
