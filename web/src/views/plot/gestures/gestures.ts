/** Turns a drag on the plot, or the arrow keys, into a preview and an edit of the script. */

import type { Loop } from "../../../../../wasm_bindings/src/index.ts";
import { polygon, rectangle, type Shape, shape, traceAround } from "../drawing/shapes.ts";
import { extent, type Figure, orderOf, statementName } from "../figure.ts";
import { type Axis, indexNear, positionAt } from "../geometry/axis.ts";
import { type Camera, toScreen } from "../geometry/camera.ts";
import { valueAlong } from "../geometry/groups.ts";
import { type Dot, outlinesOf, type Scene } from "../geometry/scene.ts";
import type { Position } from "../geometry/tiles.ts";
import { type Edit, endsByFusing, type Script, withShift, withSkew, withTileSizes } from "./script-edits.ts";

export type Tool = "explore" | "skew" | "shift" | "tile";

/**
 * How far the point `anchor` was taken along each axis: a skew's factor, a shift's iterations, or the indexes
 * to a tile's far corner. Amounts have fractions while a drag is between two whole ones.
 */
export interface Gesture {
  tool: Exclude<Tool, "explore">;
  anchor: Dot;
  across: number;
  down: number;
}

const indexAcross = ({ frame, place }: Dot) => indexNear(frame.facet.across, place.across);
const indexDown = ({ frame, place }: Dot) => indexNear(frame.facet.down, place.down);

/** A skew holds the first row still, or the last if the first is the one being dragged. */
const pivot = (axis: Axis, grabbed: number) => (grabbed === 0 ? axis.count - 1 : 0);

export function dragged(tool: Gesture["tool"], anchor: Dot, by: Position): Gesture {
  const { unitX, unitY, facet } = anchor.frame;
  const [x, y] = [by.x / unitX, by.y / unitY];
  const [column, row] = [indexAcross(anchor), indexDown(anchor)];
  if (tool === "tile") {
    const across = indexNear(facet.across, anchor.place.across + x) - column;
    return { tool, anchor, across, down: indexNear(facet.down, anchor.place.down + y) - row };
  }
  const lever = (axis: Axis, grabbed: number) => (tool === "skew" && grabbed - pivot(axis, grabbed)) || 1;
  return Math.abs(by.x) >= Math.abs(by.y) || !facet.down.dimension
    ? { tool, anchor, across: x / facet.across.pitch / lever(facet.down, row), down: 0 }
    : { tool, anchor, across: 0, down: y / facet.down.pitch / lever(facet.across, column) };
}

/** One press of an arrow key. A skew or a shift goes along one axis at a time. */
export function nudged(gesture: Gesture, { x, y }: Position): Gesture {
  const [across, down] = [gesture.across + x, gesture.down + y];
  if (gesture.tool === "tile") return { ...gesture, across: Math.max(0, across), down: Math.max(0, down) };
  return { ...gesture, across: x === 0 ? 0 : across, down: y === 0 ? 0 : down };
}

function loopAlong({ space }: Scene, { dimension }: Axis, point: number): Loop | undefined {
  return dimension?.members.get(space.figure.plot[space.side].nest[point])?.loop;
}

/** The loop that a shift names. Loops that the script goes on to fuse are shifted while still apart. */
function shiftedLoop(scene: Scene, { anchor, across }: Gesture, script: Script): Loop | undefined {
  const { facet } = anchor.frame;
  const axis = across === 0 ? facet.down : facet.across;
  const loop = loopAlong(scene, axis, anchor.point);
  if (!loop || !endsByFusing(script)) return loop;
  const { region, plot } = scene.space.figure;
  const own = plot.before.nests[plot.before.nest[anchor.point]];
  const id = own.includes(loop.id) ? loop.id : own[axis.dimension?.depth ?? 0];
  return region.original.loops.find((original) => original.id === id) ?? loop;
}

/** The indexes from one iteration to the next, which is more than 1 where a loop has a stride. */
function strideOf({ space }: Scene, { anchor }: Gesture, axis: Axis): number {
  const { plot } = space.figure;
  const { dimension } = axis;
  const own = anchor.frame.facet.group.points.filter(
    (point) => plot.statement[point] === plot.statement[anchor.point],
  );
  const values = new Set(
    own.flatMap((point) => (dimension && valueAlong(plot[space.side], dimension, point)) ?? []),
  );
  const [lower, upper] = extent(values);
  return Math.max(1, Math.round((upper - lower) / Math.abs(axis.step) / Math.max(1, values.size - 1)));
}

function tileEdit(scene: Scene, gesture: Gesture, script: Script): Edit | undefined {
  const { figure, side } = scene.space;
  const { point, frame } = gesture.anchor;
  const sizes = new Map<number | undefined, number>();
  for (const along of ["across", "down"] as const) {
    const axis = frame.facet[along];
    const loop = loopAlong(scene, axis, point);
    if (loop) sizes.set(loop.id, Math.floor(Math.abs(gesture[along]) / strideOf(scene, gesture, axis)) + 1);
  }
  const largest = Math.max(1, ...sizes.values());
  if (largest === 1) return undefined;
  const layout = figure.plot[side];
  const nest = layout.nests[layout.nest[point]];
  const band = nest
    .slice(
      nest.findIndex((id) => sizes.has(id)),
      nest.findLastIndex((id) => sizes.has(id)) + 1,
    )
    .flatMap((id) => orderOf(figure.region, side).loops.find((loop) => loop.id === id && !loop.tile) ?? []);
  return withTileSizes(
    script,
    band.map(({ id, name, reference, statements }) => ({
      reference,
      aliases: [name, ...statements.map((statement) => `${statement}.${name}`)],
      size: sizes.get(id) ?? largest,
      between: !sizes.has(id),
    })),
  );
}

/** Undefined while the gesture amounts to nothing. */
export function editOf(scene: Scene, gesture: Gesture, script: Script): Edit | undefined {
  if (gesture.tool === "tile") return tileEdit(scene, gesture, script);
  const { anchor, across, down } = gesture;
  const { facet } = anchor.frame;
  if (gesture.tool === "shift") {
    const loop = shiftedLoop(scene, gesture, script);
    const by = Math.round(
      (across + down) / strideOf(scene, gesture, across === 0 ? facet.down : facet.across),
    );
    if (!loop || by === 0) return undefined;
    const { figure } = scene.space;
    const own = `${statementName(figure, figure.plot.statement[anchor.point])}.${loop.name}`;
    return withShift(script, endsByFusing(script) ? own : loop.reference, by);
  }
  const [moving, fixed] = across === 0 ? [facet.down, facet.across] : [facet.across, facet.down];
  const [loop, by] = [loopAlong(scene, moving, anchor.point), loopAlong(scene, fixed, anchor.point)];
  // After `reverse i`, steps mean −i by that name, while the axis still shows i.
  const { original } = scene.space.figure.region;
  const signOf = (own?: Loop) =>
    own?.descending === (original.loops.find(({ id }) => id === own?.id)?.descending ?? false) ? 1 : -1;
  const factor = Math.round(((across + down) * moving.step * signOf(loop)) / (fixed.step * signOf(by)));
  return loop && by && factor !== 0 ? withSkew(script, loop.reference, by.reference, factor) : undefined;
}

/** The scene with the points that a skew or a shift would move, moved. */
export function previewed(scene: Scene, gesture: Gesture, script: Script): Scene {
  const { tool, anchor, across, down } = gesture;
  const { facet, unitX, unitY } = anchor.frame;
  if (tool === "tile" || (tool === "skew" && !facet.down.dimension)) return scene;
  const loop =
    tool === "shift"
      ? shiftedLoop(scene, gesture, script)
      : loopAlong(scene, across === 0 ? facet.down : facet.across, anchor.point);
  const { figure } = scene.space;
  const moves = figure.region.statements.map(({ name }) => loop?.statements.includes(name));
  const [pivotRow, pivotColumn] = [
    pivot(facet.down, indexDown(anchor)),
    pivot(facet.across, indexAcross(anchor)),
  ];
  const dots = new Map(scene.dots);
  for (const dot of scene.dots.values()) {
    if (dot.frame !== anchor.frame || !moves[figure.plot.statement[dot.point]]) continue;
    const [rows, columns] =
      tool === "skew" ? [indexDown(dot) - pivotRow, indexAcross(dot) - pivotColumn] : [1, 1];
    const x = dot.x + across * rows * facet.across.pitch * unitX;
    dots.set(dot.point, { ...dot, x, y: dot.y + down * columns * facet.down.pitch * unitY });
  }
  return { ...scene, dots };
}

/** For a tile gesture: the box dragged, and the tiles of `tiled`, which is what the engine makes of its step. */
export function tileGuides(
  scene: Scene,
  gesture: Gesture,
  tiled: Figure | undefined,
  camera: Camera,
): Shape[] {
  const { tool, anchor, across, down } = gesture;
  if (tool !== "tile") return [];
  const { frame, place } = anchor;
  const at = ({ x, y }: Position) =>
    toScreen(camera, { x: frame.x + x * frame.unitX, y: frame.y + y * frame.unitY });
  const span = (axis: Axis, from: number, indexes: number) => {
    if (!axis.dimension) return [0, axis.length];
    const ends = [0, indexes].map((offset) => positionAt(axis, indexNear(axis, from) + offset));
    return [Math.min(...ends) - axis.pitch * 0.42, Math.abs(ends[1] - ends[0]) + axis.pitch * 0.84];
  };
  const [[x, width], [y, height]] = [
    span(frame.facet.across, place.across, across),
    span(frame.facet.down, place.down, down),
  ];
  const outlines = tiled ? outlinesOf({ ...scene.space, figure: tiled }, scene.dots) : [];
  const borders = outlines.map(({ corners }) =>
    corners.map((point) => toScreen(camera, scene.dots.get(point) as Dot)),
  );
  return [
    shape("guide-box", [rectangle(x, y, width, height).map(at)], { fill: "accent", opacity: 0.14 }, polygon),
    shape("guides", borders, { stroke: "accent", width: 1.5, dash: [5, 3] }, (pen, border) =>
      traceAround(pen, border, 0.34 * scene.unit * camera.zoom),
    ),
  ];
}
