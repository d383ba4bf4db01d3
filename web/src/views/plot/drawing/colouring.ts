/** Gives each point its colour, and says in a legend what the colours mean. */

import { category, type Theme } from "../../../core/palette.ts";
import { counted, extent, type Figure } from "../figure.ts";
import { tileLevelsOf } from "../geometry/tiles.ts";
import type { PlotOptions, Side } from "../options.ts";
import type { Ink } from "./shapes.ts";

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

const rampLength = 32;

function ramp(theme: Theme): Ink[] {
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

/** Tiles that share an edge differ, also after a wavefront. In two dimensions so do those that share a corner. */
export function tileInk(coordinates: readonly number[]): Ink {
  return cycled(
    coordinates.reduce((sum, value, k) => sum + value * 2 ** ((coordinates.length - 1 - k) % 4), 0),
  );
}

/** For no cache miss, one, and more. */
const missInks: Ink[] = ["cat-7", "cat-1", "cat-3"];

const hasParallelTiles = ({ region }: Figure, side: Side) =>
  side === "after" && region.loops.some(({ tile, parallel }) => tile && parallel);

/** By point: its wave, counted from 0. Where tiles run at once, a whole tile is in the wave that it starts in. */
function wavesOf(figure: Figure, side: Side): number[] {
  const { front } = figure.plot[side];
  const tileOf = hasParallelTiles(figure, side) ? tileLevelsOf(figure)[0]?.tileOf : undefined;
  if (!tileOf) return front;
  const starts = new Map<number, number>();
  for (const [point, tile] of tileOf.entries()) {
    if (tile !== -1) starts.set(tile, Math.min(starts.get(tile) ?? Infinity, front[point]));
  }
  const steps = front.map((own, point) => starts.get(tileOf[point]) ?? own);
  const ranks = new Map([...new Set(steps)].sort((a, b) => a - b).map((step, rank) => [step, rank]));
  return steps.map((step) => ranks.get(step) ?? 0);
}

/** `36 before, 12 after`, or the one figure. */
const beforeAndAfter = ([before, after]: string[]) => (after ? `${before} before, ${after} after` : before);

export function colouringOf(
  figure: Figure,
  side: Side,
  colour: PlotOptions["colour"],
  theme: Theme,
): (point: number) => Ink {
  const { time, misses } = figure.plot[side];
  switch (colour) {
    case "statement":
      return (point) => category(figure.plot.statement[point] ?? 0);
    case "misses":
      return (point) => missInks[Math.min(misses?.[point] ?? 0, missInks.length - 1)];
    case "wavefront": {
      const waves = wavesOf(figure, side);
      const sequential = extent(waves)[1] === waves.length - 1;
      return (point) => (sequential ? "cat-7" : cycled(waves[point] ?? 0));
    }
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
      (side) => figure.plot[side].misses?.reduce((sum, own) => sum + own, 0).toLocaleString("en") ?? [],
    );
    const found = totals.length > 0 ? `in all ${beforeAndAfter(totals)}` : "not simulated";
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
  const what = sides.some((side) => hasParallelTiles(figure, side)) ? "tiles" : "points";
  return { lead: "", inks: cycle, trail: `${what} that run at once; ${beforeAndAfter(steps)}` };
}
