/** How the iteration space is shown: read from the state's `plot.*` settings, which a link may have damaged. */

import type { Region } from "../../../../wasm_bindings/src/index.ts";
import type { Picture } from "../../core/results.ts";
import { type State, viewOption } from "../../core/state.ts";

export type Side = "before" | "after";

const showChoices = ["both", "before", "after"] as const;
export const colourChoices = ["statement", "tile", "time", "wavefront", "misses"] as const;

export interface PlotOptions {
  show: (typeof showChoices)[number];
  dimensions: 2 | 3;
  colour: (typeof colourChoices)[number];
  arrows: boolean;
  tiles: boolean;
  /** A line through the points in the order in which they run. */
  order: boolean;
  /** A table of the points in place of the picture. */
  text: boolean;
  /** Names of the loops to draw across, down and in depth. The plot chooses those that are missing. */
  axes: Record<Side, string[]>;
  /** The value at which to cut each loop that is not an axis, by name. */
  slices: ReadonlyMap<string, number>;
}

export const axesKey = (side: Side) => `plot.axes.${side}`;
export const sliceKey = (name: string) => `plot.slice.${name}`;

/** Unless the user has chosen, a tiled region is coloured by tile. */
export function plotOptionsOf(state: State, region?: Region): PlotOptions {
  const choice = <T extends string>(key: string, choices: readonly [T, ...T[]]) =>
    choices.find((known) => known === state.view[key]) ?? choices[0];
  const axes = (side: Side) => viewOption(state, axesKey(side), "").split(",").filter(Boolean);
  const slices = new Map<string, number>();
  for (const [key, value] of Object.entries(state.view)) {
    if (key.startsWith(sliceKey("")) && Number.isSafeInteger(value)) {
      slices.set(key.slice(sliceKey("").length), Number(value));
    }
  }
  return {
    show: choice("plot.show", showChoices),
    dimensions: state.view["plot.dimensions"] === 3 ? 3 : 2,
    colour: choice("plot.colour", [
      region?.loops.some((loop) => loop.tile) ? "tile" : "statement",
      ...colourChoices,
    ]),
    arrows: viewOption(state, "plot.arrows", true),
    tiles: viewOption(state, "plot.tiles", true),
    order: viewOption(state, "plot.order", false),
    text: viewOption(state, "plot.text", false),
    axes: { before: axes("before"), after: axes("after") },
    slices,
  };
}

export function hasSteps({ analysis }: Picture): boolean {
  return analysis.status !== 2 && (analysis.steps?.length ?? 0) > 0;
}

/** The orders to draw. Without steps there is only one. */
export function sidesOf(picture: Picture, { show }: PlotOptions): Side[] {
  if (!hasSteps(picture)) return ["before"];
  return show === "both" ? ["before", "after"] : [show];
}
