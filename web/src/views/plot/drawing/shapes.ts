/** A drawing, as data that the SVG, canvas and TikZ renderers all take. Lengths are pixels, and y runs down. */

import { type Colour, palettes, type Theme } from "../../../core/palette.ts";
import type { Position } from "../geometry/tiles.ts";

/** A colour of the theme, or a literal one. */
export type Ink = Colour | `#${string}`;

const isLiteral = (ink: Ink): ink is `#${string}` => ink.startsWith("#");
export const inkIn = (theme: Theme, ink: Ink): string => (isLiteral(ink) ? ink : palettes[theme][ink]);
export const inkInPage = (ink: Ink): string => (isLiteral(ink) ? ink : `var(--${ink})`);

export interface Pen {
  moveTo(x: number, y: number): void;
  lineTo(x: number, y: number): void;
  quadraticCurveTo(controlX: number, controlY: number, x: number, y: number): void;
  closePath(): void;
  circle(x: number, y: number, radius: number): void;
}

/** Many marks with one paint. `trace` draws mark number `index`, so a renderer may join them or not. */
export interface Shape {
  role: string;
  count: number;
  trace(pen: Pen, index: number): void;
  fill?: Ink;
  stroke?: Ink;
  width?: number;
  dash?: readonly number[];
  opacity?: number;
  /** Set for marks so small that squares can stand for them. */
  specks?: { centres: readonly Position[]; radius: number };
}

export type Paint = Omit<Shape, "role" | "count" | "trace">;

export function shape<T>(
  role: string,
  items: readonly T[],
  paint: Paint,
  trace: (pen: Pen, item: T) => void,
): Shape {
  return { role, count: items.length, ...paint, trace: (pen, index) => trace(pen, items[index] as T) };
}

/** Text, centred vertically on `y`. */
export interface Label extends Position {
  text: string;
  anchor: "start" | "middle" | "end";
  ink: Ink;
  size: number;
  bold?: boolean;
  /** Prose is set in the text face; all else is code. */
  prose?: boolean;
  /** Cleared a little around, to be read over other marks. */
  halo?: boolean;
}

export interface Drawing {
  shapes: Shape[];
  labels: Label[];
}

export function polygon(pen: Pen, corners: readonly Position[]): void {
  polyline(pen, corners);
  pen.closePath();
}

export function polyline(pen: Pen, corners: readonly Position[]): void {
  for (const [k, { x, y }] of corners.entries()) {
    if (k === 0) pen.moveTo(x, y);
    else pen.lineTo(x, y);
  }
}

export function rectangle(x: number, y: number, width: number, height: number): Position[] {
  return [
    { x, y },
    { x: x + width, y },
    { x: x + width, y: y + height },
    { x, y: y + height },
  ];
}

/** Statements differ in form as well as colour: [corners, turn, scale], with 0 corners for a disc. */
const symbols = [
  [0, 0, 1],
  [4, 1 / 8, 1.27],
  [4, 0, 1.3],
  [3, -1 / 4, 1.38],
  [3, 1 / 4, 1.38],
] as const;

export function traceSymbol(pen: Pen, symbol: number, { x, y }: Position, radius: number): void {
  const [corners, turn, scale] = symbols[symbol % symbols.length] ?? symbols[0];
  if (corners === 0) {
    pen.circle(x, y, radius);
    return;
  }
  const corner = (_: unknown, k: number) => {
    const angle = 2 * Math.PI * (turn + k / corners);
    return { x: x + radius * scale * Math.cos(angle), y: y + radius * scale * Math.sin(angle) };
  };
  polygon(pen, Array.from({ length: corners }, corner));
}

/** The border at `margin` around a convex polygon whose corners run clockwise. It may have only one or two. */
export function traceAround(pen: Pen, corners: readonly Position[], margin: number): void {
  for (const [k, corner] of corners.entries()) {
    const outward = (from: Position, to: Position) => Math.atan2(from.x - to.x, to.y - from.y);
    const enter = outward(corners.at(k - 1) ?? corner, corner);
    const leave = outward(corner, corners[(k + 1) % corners.length] ?? corner);
    const turn = corners.length === 1 ? 2 * Math.PI : (leave - enter + 4 * Math.PI) % (2 * Math.PI);
    const at = (angle: number, radius: number) =>
      [corner.x + radius * Math.cos(angle), corner.y + radius * Math.sin(angle)] as const;
    if (k === 0) pen.moveTo(...at(enter, margin));
    else pen.lineTo(...at(enter, margin));
    const pieces = Math.ceil(turn / (Math.PI / 2) - 1e-3);
    const piece = turn / pieces;
    for (let n = 0; n < pieces; n++) {
      const control = at(enter + (n + 0.5) * piece, margin / Math.cos(piece / 2));
      pen.quadraticCurveTo(...control, ...at(enter + (n + 1) * piece, margin));
    }
  }
  pen.closePath();
}

export const rounded = (value: number) => Math.round(value * 10) / 10;

/** A shape as the `d` of one SVG path. */
export function pathData(drawn: Shape): string {
  const parts: string[] = [];
  const pair = (x: number, y: number) => `${rounded(x)} ${rounded(y)}`;
  const pen: Pen = {
    moveTo: (x, y) => parts.push(`M${pair(x, y)}`),
    lineTo: (x, y) => parts.push(`L${pair(x, y)}`),
    quadraticCurveTo: (controlX, controlY, x, y) => parts.push(`Q${pair(controlX, controlY)} ${pair(x, y)}`),
    closePath: () => parts.push("Z"),
    circle: (x, y, radius) => {
      const r = rounded(radius);
      parts.push(`M${pair(x - r, y)}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0Z`);
    },
  };
  for (let index = 0; index < drawn.count; index++) drawn.trace(pen, index);
  return parts.join("");
}
