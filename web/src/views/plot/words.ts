/** Says in words what a plot shows, for captions, tooltips and screen readers. */

import { counted, elementName, type Figure, pointName } from "./figure.ts";
import { valueAt } from "./geometry/axis.ts";
import { axesOf, type Space } from "./geometry/space.ts";
import { tileLevelsOf } from "./geometry/tiles.ts";
import type { Side } from "./options.ts";

export function ordinal(number: number): string {
  const teen = Math.floor(number / 10) % 10 === 1;
  return number.toLocaleString("en") + ((!teen && ["", "st", "nd", "rd"][number % 10]) || "th");
}

/** `reads A[0], B[1]; writes A[1]`. */
export function accessWords(figure: Figure, point: number): string {
  const touches = figure.plot.touches[point] ?? [];
  const list = (verb: string, written: number) => {
    const names = new Set(touches.filter((touch) => touch[1] === written).map((t) => elementName(figure, t)));
    return names.size > 0 ? `${verb} ${[...names].join(", ")}` : [];
  };
  return [list("reads", 0), list("writes", 1)].flat().join("; ");
}

export function pointWords(figure: Figure, side: Side, point: number): string {
  const level = side === "after" ? tileLevelsOf(figure).at(-1) : undefined;
  const tile = level?.coordinates[level.tileOf[point]];
  const turn = ordinal(figure.plot[side].time[point] + 1);
  return `${pointName(figure, point)} runs ${turn}${tile ? `, in tile (${tile})` : ""}`;
}

export function arrowWords(figure: Figure, arrow: number): string {
  const { source, sink, dependence, violated } = figure.plot.arrows;
  const known = figure.region.dependences[dependence[arrow]];
  const kind = known ? `${known.kind} dependence on ${known.array}` : "dependence";
  const ends = `${pointName(figure, source[arrow])} → ${pointName(figure, sink[arrow])}`;
  return `${ends}: ${violated[arrow] ? "violated " : ""}${kind}`;
}

export function spaceWords({ figure, side, facets }: Space): string {
  const { arrows, witness } = figure.plot;
  const nests = facets.map((facet) => {
    const ranges = axesOf(facet).flatMap((axis) =>
      axis.dimension ? `${axis.dimension.label} from ${axis.first} to ${valueAt(axis, axis.count - 1)}` : [],
    );
    const slices = facet.slices.map(({ name, value }) => `${name} = ${value}`);
    const names = facet.group.statements.map((statement) => figure.region.statements[statement].name);
    return `${[`${counted(facet.places.length, "point")} of ${names.join(", ")}`, ...ranges, ...slices].join(", ")}.`;
  });
  const tiles = side === "after" ? tileLevelsOf(figure).at(-1)?.coordinates.length : undefined;
  const violated = side === "after" ? arrows.violated.filter(Boolean).length : 0;
  const example = witness
    ? `, such as ${pointName(figure, witness.source)} to ${pointName(figure, witness.sink)}`
    : "";
  return [
    ...nests,
    tiles ? `${counted(tiles, "tile")}.` : [],
    `${counted(arrows.source.length, "dependence arrow")}${violated ? `, ${violated} violated${example}` : ""}.`,
  ]
    .flat()
    .join(" ");
}

/** What a reader must know of the whole plot, on the screen and in an export. */
export function noticeOf({ plot }: Figure): string {
  const invalid = "The model does not hold for these values, so the original code would run.";
  return [plot.omitted, !plot.valid && invalid].filter(Boolean).join(" ");
}
