/** Draws one array at one moment. A write is a filled cell and a read is a disc, so neither rests on colour. */

import { type Paint, polygon, polyline, rectangle, type Shape, shape } from "../plot/drawing/shapes.ts";
import { type Grid, runsOf, type Snapshot } from "./memory.ts";

const cellPaints = {
  touched: { fill: "line" },
  recent: { fill: "cat-4", opacity: 0.5 },
  written: { fill: "cat-1" },
  read: { fill: "lit-strong" },
} satisfies Record<string, Paint>;

export function drawArray({ columns, rows, cell }: Grid, snapshot: Snapshot, lit: number[]): Shape[] {
  const [width, height] = [columns * cell, rows * cell];
  const corner = (index: number) => ({ x: (index % columns) * cell, y: Math.floor(index / columns) * cell });
  const cells = (role: string, indexes: number[], paint: Paint, spill = 0) =>
    shape(role, runsOf(indexes, columns), paint, (pen, [first, length]) => {
      const { x, y } = corner(first);
      polygon(pen, rectangle(x - spill, y - spill, length * cell + 2 * spill, cell + 2 * spill));
    });
  const inner = (count: number) =>
    cell < 5 ? [] : Array.from({ length: count - 1 }, (_, k) => (k + 1) * cell);
  const lines = [
    ...inner(columns).map((x) => [
      { x, y: 0 },
      { x, y: height },
    ]),
    ...inner(rows).map((y) => [
      { x: 0, y },
      { x: width, y },
    ]),
  ];
  const spill = Math.max(0, (7 - cell) / 2);
  return [
    cells("touched", snapshot.touched, cellPaints.touched),
    cells("recent", snapshot.recent, cellPaints.recent),
    shape("grid", lines, { stroke: "line-strong", width: 1, opacity: 0.3 }, polyline),
    shape("border", [rectangle(0, 0, width, height)], { stroke: "line-strong", width: 1 }, polygon),
    cells("written", snapshot.written, cellPaints.written, spill),
    shape("read", snapshot.read.map(corner), cellPaints.read, (pen, { x, y }) =>
      pen.circle(x + cell / 2, y + cell / 2, Math.max(2.2, cell * 0.26)),
    ),
    cells("lit", lit, { stroke: "lit-strong", width: 2 }, spill),
  ].filter(({ count }) => count > 0);
}
