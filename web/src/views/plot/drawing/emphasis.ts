/** Takes what is pointed at, selected or playing, and returns what stands out in a plot. */

import type { Plot } from "../../../../../wasm_bindings/src/index.ts";
import type { Highlight, Target } from "../../../core/highlights.ts";
import { addTo, type Figure } from "../figure.ts";
import type { Emphasis } from "./draw.ts";

interface Neighbours {
  /** By point: the arrows that reach it, and that leave it. */
  incoming: Map<number, number[]>;
  outgoing: Map<number, number[]>;
}

const known = new WeakMap<Plot, Neighbours>();

export function neighboursOf(plot: Plot): Neighbours {
  let neighbours = known.get(plot);
  if (!neighbours) {
    neighbours = { incoming: new Map(), outgoing: new Map() };
    for (const [arrow, source] of plot.arrows.source.entries()) {
      addTo(neighbours.outgoing, source, arrow);
      addTo(neighbours.incoming, plot.arrows.sink[arrow], arrow);
    }
    known.set(plot, neighbours);
  }
  return neighbours;
}

/** All points that a chain of arrows links to `point`, in one direction. */
export function coneOf(plot: Plot, point: number, direction: keyof Neighbours): Set<number> {
  const arrows = neighboursOf(plot)[direction];
  const ends = direction === "incoming" ? plot.arrows.source : plot.arrows.sink;
  const cone = new Set([point]);
  for (const reached of cone) for (const arrow of arrows.get(reached) ?? []) cone.add(ends[arrow]);
  cone.delete(point);
  return cone;
}

export function pointsAt(clock: number[], now: number): number[] {
  const points: number[] = [];
  for (let point = clock.indexOf(now); point >= 0; point = clock.indexOf(now, point + 1)) points.push(point);
  return points;
}

/** Points yet to run are faded. `clock` gives each point's moment: its time, or its wavefront. */
export function playbackEmphasis(plot: Plot, clock: number[], now: number): Emphasis {
  const rings = pointsAt(clock, now);
  const arrows = rings.length === 1 ? (neighboursOf(plot).incoming.get(rings[0]) ?? []) : [];
  return { faded: (point) => clock[point] > now, rings, arrows, centre: rings[0] };
}

/** Pointing at a point or an arrow fades nothing, so that the plot stays calm under a moving pointer. */
export function linkEmphasis(
  { region, plot }: Figure,
  lit: Highlight,
  selection?: Target,
): Emphasis | undefined {
  const { target } = lit;
  if (!target) return undefined;
  const arrows = [...lit.arrows];
  if (target.kind === "point" || target.kind === "arrow") {
    const centre = target.kind === "point" ? target.index : undefined;
    if (selection?.kind !== "point") return { rings: [...lit.points], arrows, centre };
    const { index } = selection;
    const [past, future] = [coneOf(plot, index, "incoming"), coneOf(plot, index, "outgoing")];
    const faded = (point: number) => point !== index && !past.has(point) && !future.has(point);
    return { faded, rings: [...new Set([index, ...lit.points])], arrows, centre };
  }
  const points = new Set(lit.points);
  for (const arrow of arrows) points.add(plot.arrows.source[arrow]).add(plot.arrows.sink[arrow]);
  if (points.size > 0) {
    return {
      faded: (point) => !points.has(point),
      rings: target.kind === "element" ? [...points] : [],
      arrows,
    };
  }
  if (lit.statements.size === 0) return undefined;
  const isLit = region.statements.map(({ name }) => lit.statements.has(name));
  return { faded: (point) => !isLit[plot.statement[point]], rings: [], arrows };
}
