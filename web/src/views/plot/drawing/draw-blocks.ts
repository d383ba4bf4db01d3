/** Draws one level of tiles at real sizes, for the screen and for exports. Darker tiles run later. */

import type { Blocks, Region } from "../../../../../wasm_bindings/src/index.ts";
import { clamp, counted, extent } from "../figure.ts";
import { areaOf, cornersOf } from "../geometry/polygons.ts";
import { characterWidth, type Size, shortened } from "../geometry/scene.ts";
import type { Position } from "../geometry/tiles.ts";
import { type Drawing, type Label, polygon, type Shape, shape } from "./shapes.ts";

/** The most pixels for one iteration, and how much more one axis may be stretched than the other. */
const largestUnit = 44;
const mostStretch = 8;
const shades = 8;

export const levelNames = { tile: "tile", registerTile: "register tile", point: "point" };

export interface BlockDrawing extends Drawing, Size {
  /** The iterators' values at a pixel. */
  valuesAt(at: Position): Position;
}

const iteratorsOf = (region: Region, { statement }: Blocks) =>
  region.statements.find(({ name }) => name === statement)?.iterators ?? [];

/** Those of the values at which blocks begin that are at least `spacing` apart. */
function ticksOf(starts: number[], spacing: number): number[] {
  const ticks: number[] = [];
  for (const value of [...new Set(starts)].sort((a, b) => a - b)) {
    if (ticks.length === 0 || value - (ticks.at(-1) ?? 0) >= spacing) ticks.push(value);
  }
  return ticks;
}

/** `marked` is the index of a block to outline. */
export function drawBlocks(region: Region, result: Blocks, room: Size, marked?: number): BlockDrawing {
  const { across, down, blocks, levels, level } = result;
  const on = (values: number[]) => ({ x: values[across], y: down === undefined ? 0 : values[down] });
  const [lower, upper] = [on(result.lower), on(result.upper)];
  const names = iteratorsOf(region, result);
  const [columns, rows] = [upper.x - lower.x + 1, upper.y - lower.y + 1];
  const left = 30 + characterWidth * Math.max(4, `${lower.y}`.length, `${upper.y}`.length);
  const [top, right, bottom] = [28, 18, 26];
  const fits = { x: (room.width - left - right) / columns, y: (room.height - top - bottom) / rows };
  const stretched = (own: number, other: number) =>
    clamp(Math.min(own, other * mostStretch), 1e-9, largestUnit);
  const unit = {
    x: stretched(fits.x, fits.y),
    y: down === undefined ? largestUnit : stretched(fits.y, fits.x),
  };
  const origin = {
    x: left + Math.max(0, room.width - left - right - columns * unit.x) / 2,
    y: top + Math.max(0, room.height - top - bottom - rows * unit.y) / 2,
  };
  const pixel = ({ x, y }: Position) => ({
    x: origin.x + (x - lower.x + 0.5) * unit.x,
    y: origin.y + (y - lower.y + 0.5) * unit.y,
  });

  const borders = blocks.map(({ parts }) => parts.map((part) => cornersOf(part, lower, upper)));
  const outlines = borders.map((parts) => parts.map((corners) => corners.map(pixel)));
  const shadeOf = (index: number) => Math.floor((shades * index) / blocks.length);
  const shapes: Shape[] = Array.from({ length: shades }, (_, shade) => {
    const own = outlines.filter((_, index) => shadeOf(index) === shade).flat();
    return shape("block-fill", own, { fill: "accent", opacity: 0.07 + 0.045 * shade }, polygon);
  });
  shapes.push(
    shape("blocks", outlines.flat(), { stroke: "surface", width: 2 }, polygon),
    shape("block", outlines[marked ?? -1] ?? [], { stroke: "lit-strong", width: 2 }, polygon),
  );

  const labels: Label[] = [];
  for (const [index, [corners = []]] of outlines.entries()) {
    const [y0, y1] = extent(corners.map(({ y }) => y));
    const text = `${index + 1}`;
    // A skewed tile is narrower than the box around it.
    if (y1 - y0 < 13 || areaOf(corners) / (y1 - y0) < 6 + 6.5 * `${blocks.length}`.length) continue;
    const mean = (key: "x" | "y") => corners.reduce((sum, corner) => sum + corner[key], 0) / corners.length;
    labels.push({ x: mean("x"), y: mean("y"), text, anchor: "middle", ink: "text", size: 10.5 });
  }
  // A point is labelled at its middle, and a tile at its first value.
  const shift = levels[level].kind === "point" ? 0 : 0.5;
  const starts = (key: "x" | "y") =>
    borders.map((parts) => Math.ceil(extent(parts.flat().map((corner) => corner[key]))[0]));
  const tick = { ink: "muted", size: 11 } as const;
  const title = { ink: "text", size: 12.5, bold: true, anchor: "end" } as const;
  for (const x of ticksOf(starts("x"), (10 + characterWidth * `${upper.x}`.length) / unit.x))
    labels.push({
      ...tick,
      x: pixel({ x: x - shift, y: 0 }).x,
      y: origin.y - 12,
      text: `${x}`,
      anchor: "middle",
    });
  labels.push({ ...title, x: origin.x - 22, y: origin.y - 12, text: `${shortened(names[across], 4)} →` });
  if (down !== undefined) {
    for (const y of ticksOf(starts("y"), 16 / unit.y))
      labels.push({
        ...tick,
        x: origin.x - 8,
        y: pixel({ x: 0, y: y - shift }).y + 10 * shift,
        text: `${y}`,
        anchor: "end",
      });
    labels.push({
      ...title,
      x: origin.x - 8,
      y: origin.y + rows * unit.y + 12,
      text: `${shortened(names[down], 4)} ↓`,
    });
  }
  const valuesAt = ({ x, y }: Position) => ({
    x: (x - origin.x) / unit.x + lower.x - 0.5,
    y: (y - origin.y) / unit.y + lower.y - 0.5,
  });
  return { ...room, shapes: shapes.filter(({ count }) => count > 0), labels, valuesAt };
}

/** What the blocks are, and which of them are on show. */
export function blockWords(region: Region, result: Blocks): string {
  const { levels, level, across, down, instance, blocks, cut } = result;
  const names = iteratorsOf(region, result);
  const { kind, spans, instances } = levels[level];
  const plane = names.flatMap((name, k) => (k === across || k === down ? [] : `${name} = ${instance[k]}`));
  const within = level === 0 ? "" : ` in one ${levelNames[levels[level - 1].kind]}`;
  const shown = `${cut ? `${blocks.length} of the ${levelNames[kind]}s` : counted(blocks.length, levelNames[kind])}${within}${plane.length > 0 ? ` at ${plane.join(", ")}` : ""}`;
  const size = `One spans ${spans.join(" × ")} of ${names.join(", ")}${instances ? `, and has ${counted(instances, "point")}` : ""}.`;
  return [
    `${shown}, shaded as they run.`,
    kind !== "point" && size,
    !result.valid && "The model does not hold for these sizes.",
  ]
    .filter(Boolean)
    .join(" ");
}
