/** Gives each point its colour, and says in a legend what the colours mean. */

import { category, type Theme } from "../../core/palette.ts";
import { counted, extent, type Figure } from "./figure.ts";
import type { PlotOptions, Side } from "./options.ts";
import type { Ink } from "./shapes.ts";
import { tileLevelsOf } from "./tiles.ts";

/** Lightness rises steadily along each, so time reads without hue, and no stop is lost on its background. */
const rampStops: Record<Theme, number[][]> = {
  light: [
    [52, 32, 120],
    [30, 110, 175],
    [30, 165, 135],
    [215, 185, 40],
  ],
  dark: [
    [118, 92, 220],
    [60, 155, 225],
    [70, 205, 160],
    [245, 232, 110],
  ],
};

export const rampLength = 32;

export function ramp(theme: Theme): Ink[] {
  const stops = rampStops[theme];
  return Array.from({ length: rampLength }, (_, shade): Ink => {
    const at = (shade / (rampLength - 1)) * (stops.length - 1);
    const [from = [], to = from] = stops.slice(Math.floor(at));
    const channels = from.map((low, k) => Math.round(low + ((to[k] ?? low) - low) * (at % 1)));
    return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
  });
}

/** Colours that repeat. Five is prime, which `tileInk` needs. */
export const cycle = [0, 1, 2, 3, 5].map(category);
const cycled = (index: number) => cycle[((index % cycle.length) + cycle.length) % cycle.length] ?? "cat-0";

/** Tiles that share an edge differ, and in two dimensions so do those that share a corner. */
export function tileInk(coordinates: readonly number[]): Ink {
  return cycled(
    coordinates.reduce((sum, value, k) => sum + value * (((coordinates.length - 1 - k) % 4) + 1), 0),
  );
}

/** For no cache miss, one, and more. */
const missInks: Ink[] = ["cat-4", "cat-1", "cat-5"];

export function colouringOf(
  figure: Figure,
  side: Side,
  colour: PlotOptions["colour"],
  theme: Theme,
): (point: number) => Ink {
  const { time, front, misses } = figure.plot[side];
  switch (colour) {
    case "statement":
      return (point) => category(figure.plot.statement[point] ?? 0);
    case "misses":
      return (point) => missInks[Math.min(misses?.[point] ?? 0, missInks.length - 1)];
    case "wavefront":
      return (point) => cycled(front[point] ?? 0);
    case "time": {
      const inks = ramp(theme);
      const last = Math.max(1, extent(time)[1]);
      return (point) => inks[Math.round(((time[point] ?? 0) / last) * (rampLength - 1))] ?? "muted";
    }
    case "tile": {
      const level = tileLevelsOf(figure).at(-1);
      const inks = level?.coordinates.map(tileInk);
      return (point) => inks?.[level?.tileOf[point] ?? -1] ?? "cat-7";
    }
  }
}

/** A strip of colours with words at its ends, for a colouring that is not by statement. */
export function scaleOf(figure: Figure, sides: Side[], colour: PlotOptions["colour"], theme: Theme) {
  if (colour === "statement") return undefined;
  if (colour === "time") return { lead: "first", inks: ramp(theme), trail: "last" };
  if (colour === "misses") {
    const totals = sides.flatMap(
      (side) => figure.plot[side].misses?.reduce((sum, own) => sum + own, 0) ?? [],
    );
    const found = totals.length > 0 ? `${totals.join(", then ")} in all` : "not simulated";
    return { lead: "0", inks: missInks, trail: `2+ cache misses; ${found}` };
  }
  if (colour === "tile") {
    const tiles = tileLevelsOf(figure).at(-1)?.coordinates.length;
    return {
      lead: "",
      inks: tiles ? cycle : ["cat-7" as Ink],
      trail: tiles ? counted(tiles, "tile") : "not tiled",
    };
  }
  const steps = sides.map((side) => counted(new Set(figure.plot[side].front).size, "step"));
  return { lead: "", inks: cycle, trail: `in turn; ${steps.join(", then ")} in parallel` };
}
