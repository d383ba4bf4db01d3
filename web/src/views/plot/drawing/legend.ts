/** The key to a plot's colours and lines, as data for the page and for exported figures. */

import { category, type Theme } from "../../../core/palette.ts";
import type { Figure } from "../figure.ts";
import { arrowKinds, arrowPaints, arrowShapes, distinctPairs } from "../geometry/arrows.ts";
import { type Position, tileLevelsOf } from "../geometry/tiles.ts";
import type { PlotOptions, Side } from "../options.ts";
import { scaleOf } from "./colouring.ts";
import { polygon, polyline, rectangle, type Shape, shape, traceAround, traceSymbol } from "./shapes.ts";

export interface LegendEntry {
  /** Words before and after the sample. */
  lead?: string;
  text: string;
  /** Set if `text` is a statement's name. */
  statement?: number;
  width: number;
  /** The sample, with the middle of its left edge at a position. */
  sample(at: Position): Shape[];
}

const statementLimit = 12;

export function legendOf(figure: Figure, sides: Side[], options: PlotOptions, theme: Theme): LegendEntry[] {
  const { region } = figure;
  const scale = scaleOf(figure, sides, options.colour, theme);
  const entries = region.statements.slice(0, statementLimit).map(
    ({ name }, statement): LegendEntry => ({
      text: name,
      statement,
      width: 12,
      sample: ({ x, y }) => [
        shape("sample", [{ x: x + 6, y }], { fill: scale ? "muted" : category(statement) }, (pen, at) =>
          traceSymbol(pen, statement, at, 4.2),
        ),
      ],
    }),
  );
  const unlisted = region.statements.length - statementLimit;
  if (unlisted > 0) entries.push({ text: `and ${unlisted} more`, width: 0, sample: () => [] });
  if (scale) {
    const { lead, inks, trail } = scale;
    const each = Math.min(9, 64 / inks.length);
    const sample = ({ x, y }: Position) =>
      inks.map((fill, k) =>
        shape("sample", [rectangle(x + k * each, y - 4, each + 0.4, 8)], { fill }, polygon),
      );
    entries.push({ lead, text: trail, width: each * inks.length + 1, sample });
  }
  const present = new Set(distinctPairs(figure).map(({ kind }) => kind));
  for (const kind of arrowKinds.filter(
    (each) => present.has(each) && (options.arrows || each === "violated"),
  )) {
    const sample = ({ x, y }: Position) => {
      const arc = { from: { x: x + 1, y }, control: { x: x + 12.5, y }, to: { x: x + 24, y } };
      return arrowShapes("sample", [arc], arrowPaints[kind], 0, 5.5);
    };
    entries.push({ text: kind, width: 24, sample });
  }
  if (options.tiles && options.colour !== "tile" && tileLevelsOf(figure).length > 0) {
    const sample = ({ x, y }: Position) => [
      shape("sample", [rectangle(x + 4, y - 2, 6, 4)], { stroke: "accent" }, (pen, box) =>
        traceAround(pen, box, 3),
      ),
    ];
    entries.push({ text: "tile", width: 14, sample });
  }
  if (options.order) {
    const sample = ({ x, y }: Position) => [
      shape(
        "sample",
        [
          [
            { x: x + 2, y },
            { x: x + 20, y },
          ],
        ],
        { stroke: "keyword", width: 4, opacity: 0.35 },
        polyline,
      ),
    ];
    entries.push({ text: "order", width: 22, sample });
  }
  return entries;
}
