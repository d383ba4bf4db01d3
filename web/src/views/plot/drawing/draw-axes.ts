/** Draws each facet's grid, axes and ticks. An axis that would scroll out of view stays at the edge. */

import { clamp, statementName } from "../figure.ts";
import { type Axis, positionAt, ticksOf, valueAt } from "../geometry/axis.ts";
import { type Camera, toScreen } from "../geometry/camera.ts";
import {
  axisTitle,
  characterWidth,
  type Frame,
  type Scene,
  shortened,
  titleWidth,
} from "../geometry/scene.ts";
import type { Position } from "../geometry/tiles.ts";
import { type Label, polygon, polyline, rectangle, type Shape, shape } from "./shapes.ts";

/** The name of an axis, at its far end. The page makes a button of it. */
export interface Title extends Position {
  text: string;
  axis: Axis;
}

export interface Axes {
  /** What lies beneath the points, and what above. */
  grid: Shape[];
  rulers: Shape[];
  labels: Label[];
  titles: Title[];
}

/** The room that ticks need beside an axis. */
const ruler = { left: 32, top: 22 };

function drawFrame(
  scene: Scene,
  camera: Camera,
  frame: Frame,
  lines: Record<string, Position[][]>,
  axes: Axes,
) {
  const { across, down } = frame.facet;
  const [unitX, unitY] = [frame.unitX * camera.zoom, frame.unitY * camera.zoom];
  const origin = toScreen(camera, frame);
  const end = { x: origin.x + frame.width * camera.zoom, y: origin.y + frame.height * camera.zoom };
  if (end.x < ruler.left || end.y < ruler.top || origin.x > scene.width || origin.y > scene.height) return;
  const moved = camera.zoom > 1 || camera.x !== 0 || camera.y !== 0;
  const left = moved ? Math.max(origin.x - 2, ruler.left) : origin.x - 2;
  const top = moved ? Math.max(origin.y - 2, ruler.top) : origin.y - 2;
  const [right, bottom] = [Math.min(end.x, scene.width), Math.min(end.y, scene.height)];
  const line = (role: string, ...corners: [number, number][]) =>
    lines[role]?.push(corners.map(([x, y]) => ({ x, y })));
  if (left > origin.x) lines.backing?.push(rectangle(0, top - ruler.top, left, bottom - top + ruler.top));
  if (top > origin.y) lines.backing?.push(rectangle(left - ruler.left, 0, right - left + ruler.left, top));

  const xOf = (at: number) => origin.x + at * unitX;
  const yOf = (at: number) => origin.y + at * unitY;
  const columns = (spacing: number) =>
    ticksOf(across, (left - origin.x) / unitX, (right - origin.x) / unitX, spacing / unitX);
  const rows = (spacing: number) =>
    ticksOf(down, (top - origin.y) / unitY, (bottom - origin.y) / unitY, spacing / unitY);
  const labelAbove = (x: number, text: string) => {
    if (x > left)
      axes.labels.push({
        x,
        y: top - 10,
        text,
        anchor: "middle",
        ink: "muted",
        size: 11,
        halo: scene.frames.length > 1,
      });
  };
  const labelBeside = (y: number, text: string) => {
    if (y > top) axes.labels.push({ x: left - 7, y, text, anchor: "end", ink: "muted", size: 11 });
  };
  const number = (axis: Axis, index: number) => `${valueAt(axis, index)}`.replace("-", "−");

  for (const x of columns(12).map((index) => xOf(positionAt(across, index))))
    line("grid", [x, top], [x, bottom]);
  for (const y of rows(12).map((index) => yOf(positionAt(down, index)))) line("grid", [left, y], [right, y]);
  const digits = Math.max(number(across, 0).length, number(across, across.count - 1).length);
  for (const index of columns(digits * characterWidth + 9))
    labelAbove(xOf(positionAt(across, index)), number(across, index));
  for (const index of rows(16)) labelBeside(yOf(positionAt(down, index)), number(down, index));
  const name = (statement: number, length: number) =>
    shortened(statementName(scene.space.figure, statement), length);
  if (across.dimension && unitX >= 15) {
    for (const lane of across.lanes)
      labelAbove(xOf(lane.at), name(lane.statement, Math.max(2, Math.floor(unitX / 6.5))));
  }
  if (unitY >= 10) for (const lane of down.lanes) labelBeside(yOf(lane.at), name(lane.statement, 8));

  const title = (axis: Axis, arrow: string, at: (half: number) => Position) => {
    if (!axis.dimension) return;
    const text = axisTitle(axis.dimension.label, arrow);
    const half = titleWidth(text) / 2;
    const { x, y } = at(half);
    axes.titles.push({
      axis,
      text,
      x: clamp(x, half + 2, scene.width - half - 2),
      y: clamp(y, 14, scene.height - 14),
    });
  };
  if (across.dimension) line("axis", [left, top], [right, top]);
  if (down.dimension) line("axis", [left, top], [left, bottom + 8]);
  title(across, "→", (half) => ({ x: left - 3 - half, y: top - 13 }));
  title(down, "↓", () => ({ x: left, y: bottom + 22 }));
}

export function drawAxes(scene: Scene, camera: Camera): Axes {
  const lines = { grid: [], backing: [], axis: [] };
  const axes: Axes = { grid: [], rulers: [], labels: [], titles: [] };
  for (const frame of scene.frames) drawFrame(scene, camera, frame, lines, axes);
  axes.grid.push(shape("grid", lines.grid, { stroke: "line", width: 1, opacity: 0.6 }, polyline));
  axes.rulers.push(
    shape("backing", lines.backing, { fill: "surface" }, polygon),
    shape("axes", lines.axis, { stroke: "line-strong", width: 1 }, polyline),
  );
  return axes;
}
