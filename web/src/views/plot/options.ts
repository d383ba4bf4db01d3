/** How the iteration space is shown: read from the state's `plot.*` settings, which a link may have damaged. */

import type { Region } from "../../../../wasm_bindings/src/index.ts";
import type { Picture } from "../../core/results.ts";
import { type State, viewOption } from "../../core/state.ts";
import { extent } from "./figure.ts";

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
  /** The value at which to cut each loop that is not an axis, by its `sliceName`. */
  slices: ReadonlyMap<string, number>;
}

export const axesKey = (side: Side) => `plot.axes.${side}`;
export const sliceKey = (name: string) => `plot.slice.${name}`;
/** The order after the steps has slices of its own, since a step can give a loop's name other values. */
export const sliceName = (side: Side, loop: string) => (side === "after" ? `after.${loop}` : loop);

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

export function hasSteps({ analysis, region }: Picture): boolean {
  return analysis.status !== 2 && ((analysis.steps?.length ?? 0) > 0 || region.script !== "");
}

/** The orders to draw. Without steps there is only one, and a `narrow` plot has room for only one. */
export function sidesOf(picture: Picture, { show }: PlotOptions, narrow = false): Side[] {
  if (!hasSteps(picture)) return ["before"];
  return show !== "both" ? [show] : narrow ? ["after"] : ["before", "after"];
}

/** Whether the order after the steps has tiles or register tiles that could be drawn in place of its points. */
export function hasBlocks(picture: Picture): boolean {
  return hasSteps(picture) && picture.region.loops.some(({ tile, groups }) => tile || groups !== undefined);
}

/** Tiles smaller than this are for looking at, so the plot stays with their points. */
const smallestRealTile = 16;

export function hasLargeTile({ region, plot }: Picture): boolean {
  const sizes = region.loops.map(({ tile }) => Number(tile?.size)).filter((size) => size >= smallestRealTile);
  if (sizes.length === 0) return false;
  const [lower, upper] = extent(plot?.iterators.flat() ?? []);
  return sizes.some((size) => size > upper - lower);
}

/** Unless the user has chosen, tiles are drawn where a legal script has one that is larger than the plot. */
export function showsBlocks(picture: Picture, state: State): boolean {
  const chosen = state.view["plot.scale"];
  if (!hasBlocks(picture) || chosen === "points") return false;
  return chosen === "tiles" || (picture.region.legal && hasLargeTile(picture));
}

/** Beside tiles at real sizes, the few points of the original order all lie in one tile, which is not drawn. */
export function besideBlocks(state: State): PlotOptions {
  return { ...plotOptionsOf(state), tiles: false };
}
