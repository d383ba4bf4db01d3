/**
 * Chooses which of a plot's dependence pairs to draw, and draws them.
 *
 * Pairs with the same ends make one arrow. Where arrows would blot out the points, the dependences that take
 * most ink are thinned evenly; where points are close, only those on a coarser lattice show their arrows.
 */

import { type Paint, type Pen, polygon, type Shape, shape } from "../drawing/shapes.ts";
import { type ArrowKind, addTo, arrowKind, clamp, extent, type Figure } from "../figure.ts";
import { type Camera, toScreen } from "./camera.ts";
import type { Dot, Frame, Scene } from "./scene.ts";
import type { Place, Space } from "./space.ts";
import type { Position } from "./tiles.ts";

export const arrowKinds = ["violated", "flow", "anti", "output"] as const;

/** Kinds differ in their line, not by colour alone. A violated arrow also bears a cross. */
export const arrowPaints: Record<ArrowKind, Paint> = {
  flow: { stroke: "muted", width: 1.1 },
  anti: { stroke: "line-strong", width: 1.1, dash: [4, 3] },
  output: { stroke: "line-strong", width: 1.3, dash: [0.5, 3] },
  violated: { stroke: "bad", width: 1.6 },
};

/** The length of line that each point may account for, in units, and the most arrows in one picture. */
const inkPerPoint = 4.5;
const arrowLimit = 1400;
/** Closer than this many pixels, points cannot all show their arrows. */
const roomForArrows = 13;

export interface Pair {
  arrow: number;
  kind: ArrowKind;
  source: number;
  sink: number;
}

/** A pair, with the cell of its sink. */
interface Choosable extends Pair {
  column: number;
  row: number;
}

interface Choice {
  /** Those left after thinning, and how many there were. */
  violated: Choosable[];
  others: Choosable[];
  total: number;
  /** For each facet, its points by rounded position. */
  cells: Map<unknown, Map<number, Place[]>>;
}

const cellKey = (across: number, down: number) => Math.round(across) * 1_000_003 + Math.round(down);

function pairOf(figure: Figure, arrow: number): Pair {
  const { source, sink } = figure.plot.arrows;
  return { arrow, kind: arrowKind(figure, arrow), source: source[arrow] ?? -1, sink: sink[arrow] ?? -1 };
}

const distinct = new WeakMap<Figure["plot"], Pair[]>();

/** One pair for each source and sink, of the first kind that joins them. */
export function distinctPairs(figure: Figure): Pair[] {
  const { arrows, statement } = figure.plot;
  const known = distinct.get(figure.plot);
  if (known) return known;
  const byEnds = new Map<number, Pair>();
  for (const arrow of arrows.source.keys()) {
    const pair = pairOf(figure, arrow);
    const ends = pair.source * statement.length + pair.sink;
    const rival = byEnds.get(ends);
    if (!rival || arrowKinds.indexOf(pair.kind) < arrowKinds.indexOf(rival.kind)) byEnds.set(ends, pair);
  }
  const pairs = [...byEnds.values()];
  distinct.set(figure.plot, pairs);
  return pairs;
}

function evenly<T>(items: T[], count: number): T[] {
  if (items.length <= count) return items;
  const share = Math.max(1, Math.floor(count)) / items.length;
  return items.filter((_, k) => Math.floor(k * share) !== Math.floor((k - 1) * share));
}

function choose({ space, dots, unit }: Scene): Choice {
  const { arrows } = space.figure.plot;
  const shown = distinctPairs(space.figure).filter(({ source, sink }) => dots.has(source) && dots.has(sink));
  const byDependence = new Map<number | undefined, Pair[]>();
  for (const pair of shown) {
    addTo(byDependence, pair.kind === "violated" ? undefined : arrows.dependence[pair.arrow], pair);
  }
  const lengthOf = ({ source, sink }: Pair) => {
    const [from, to] = [dots.get(source), dots.get(sink)];
    return from && to
      ? Math.hypot(to.x - from.x, to.y - from.y) / Math.max(from.frame.unitX, from.frame.unitY, unit)
      : 0;
  };
  const families = [...byDependence.values()]
    .map((pairs) => ({ pairs, ink: pairs.reduce((sum, pair) => sum + lengthOf(pair), 0) }))
    .sort((a, b) => a.ink - b.ink);
  let budget = 60 + inkPerPoint * dots.size;
  const pairs = families.flatMap((family, k) => {
    const allowed = Math.min(family.ink, budget / (families.length - k));
    budget -= allowed;
    return allowed < family.ink
      ? evenly(family.pairs, (family.pairs.length * allowed) / family.ink)
      : family.pairs;
  });

  const cells: Choice["cells"] = new Map();
  for (const facet of space.facets) {
    const own = new Map<number, Place[]>();
    for (const place of facet.places) addTo(own, cellKey(place.across, place.down), place);
    cells.set(facet, own);
  }
  const located = (pair: Pair): Choosable => {
    const { place, frame } = dots.get(pair.sink) as Dot;
    const { across, down } = frame.facet;
    const row = down.count > 0 ? Math.floor(place.down / down.pitch) : 1;
    const { arrow, kind, source, sink } = pair;
    return { arrow, kind, source, sink, column: Math.floor(place.across / across.pitch), row };
  };
  const [violated, others] = [true, false].map((red) =>
    pairs.filter(({ kind }) => (kind === "violated") === red).map(located),
  );
  return { violated, others, total: shown.length, cells };
}

const choices = new WeakMap<Space, Choice>();

function choiceOf(scene: Scene): Choice {
  const choice = choices.get(scene.space) ?? choose(scene);
  choices.set(scene.space, choice);
  return choice;
}

/** Whether a straight arrow would run through a third point, and seem to end there. */
function isObstructed(scene: Scene, from: Dot, to: Dot): boolean {
  if (from.frame.facet.deep) return false;
  if (from.frame !== to.frame) return from.frame.facet.down.count > 0;
  const [dx, dy] = [to.place.across - from.place.across, to.place.down - from.place.down];
  const length = Math.hypot(dx, dy);
  if (length < 1.1) return false;
  if (length > 8) return true;
  const cells = choiceOf(scene).cells.get(from.frame.facet);
  const inTheWay = (place: Place) => {
    const [x, y] = [place.across - from.place.across, place.down - from.place.down];
    const along = (x * dx + y * dy) / length;
    return along > 0.3 && along < length - 0.3 && Math.abs(x * dy - y * dx) / length < 0.24;
  };
  for (let share = 0; share < 1; share += 0.4 / length) {
    const near = cells?.get(cellKey(from.place.across + dx * share, from.place.down + dy * share));
    if (near?.some(inTheWay)) return true;
  }
  return false;
}

/** An arrow on the screen: a quadratic curve between two centres. */
export interface Arc extends Pair {
  from: Position;
  control: Position;
  to: Position;
}

function arcOf(scene: Scene, camera: Camera, pair: Pair): Arc | undefined {
  const [source, sink] = [scene.dots.get(pair.source), scene.dots.get(pair.sink)];
  if (!source || !sink) return undefined;
  const [from, to] = [toScreen(camera, source), toScreen(camera, sink)];
  if (Math.max(from.x, to.x) < 0 || Math.min(from.x, to.x) > scene.width) return undefined;
  if (Math.max(from.y, to.y) < 0 || Math.min(from.y, to.y) > scene.height) return undefined;
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const units = Math.hypot(dx, dy) / (scene.unit * camera.zoom);
  const bend = isObstructed(scene, source, sink) ? Math.min(0.34, 0.1 + 0.45 / units) : 0;
  return { ...pair, from, to, control: { x: from.x + dx / 2 + dy * bend, y: from.y + dy / 2 - dx * bend } };
}

/** The pairs to draw where there is no zoom to go by, and whether any were left out. */
export function chosenPairs(scene: Scene, violatedOnly: boolean) {
  const { total, ...all } = choiceOf(scene);
  const violated = evenly(all.violated, arrowLimit / 2);
  const others = violatedOnly ? [] : evenly(all.others, arrowLimit);
  return {
    pairs: [...others, ...violated],
    thinned: !violatedOnly && others.length + violated.length < total,
  };
}

/** The arcs of particular arrows, by their index in the plot. */
export function arcsOf(scene: Scene, camera: Camera, arrows: readonly number[]): Arc[] {
  const shown = arrows
    .map((arrow) => pairOf(scene.space.figure, arrow))
    .filter(({ source, sink }) => scene.dots.has(source) && scene.dots.has(sink));
  return evenly(shown, arrowLimit * camera.zoom ** 2)
    .flatMap((pair) => arcOf(scene, camera, pair) ?? [])
    .slice(0, 2 * arrowLimit);
}

/** The arcs to draw at a zoom, and whether any in view were left out. */
export function chosenArcs(scene: Scene, camera: Camera, violatedOnly: boolean) {
  const { violated, others, total } = choiceOf(scene);
  const spacing = ({ unitX, unitY, facet }: Frame) =>
    Math.sqrt(unitX * facet.across.pitch * unitY * facet.down.pitch);
  const unit = extent(scene.frames.map(spacing))[0] * camera.zoom;
  const inView = Math.min(1, 2 / (1 + camera.zoom ** 2)) * (violated.length + others.length);
  const sparse = unit < roomForArrows ? Math.ceil((1.6 * roomForArrows) / unit) : 1;
  const lattice = Math.max(sparse, Math.ceil(Math.sqrt(inView / (2 * arrowLimit))));

  const onLattice = ({ column, row }: Choosable) => column % lattice === 1 && row % lattice === 1;
  const thinned = (some: Choosable[]) => (lattice > 1 ? some.filter(onLattice) : some);
  const red = thinned(violated);
  const kept = [
    ...(violatedOnly || unit < 5 ? [] : thinned(others)),
    ...(red.length > 0 ? red : evenly(violated, 100)),
  ];
  const arcs: Arc[] = [];
  for (const pair of kept) {
    const arc = arcOf(scene, camera, pair);
    if (arc) arcs.push(arc);
  }
  return { arcs, thinned: !violatedOnly && kept.length < total };
}

export function alongArc({ from, control, to }: Pick<Arc, "from" | "control" | "to">, t: number): Position {
  const mix = (a: number, b: number, c: number) => (1 - t) ** 2 * a + 2 * t * (1 - t) * b + t * t * c;
  return { x: mix(from.x, control.x, to.x), y: mix(from.y, control.y, to.y) };
}

function toward(from: Position, to: Position, distance: number): Position {
  const share = distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** Lines and heads, which stop `clearance` short of the centres at both ends. */
export function arrowShapes(
  role: string,
  arcs: readonly Pick<Arc, "from" | "control" | "to">[],
  paint: Paint,
  clearance: number,
  head = clamp(clearance * 0.75, 3.5, 6) + (paint.width ?? 1) * 0.7,
): Shape[] {
  const line = (pen: Pen, { from, control, to }: (typeof arcs)[number]) => {
    const [start, end] = [toward(from, control, clearance), toward(to, control, clearance + head * 0.7)];
    pen.moveTo(start.x, start.y);
    const bent = Math.abs(from.x + to.x - 2 * control.x) + Math.abs(from.y + to.y - 2 * control.y) > 0.5;
    if (bent) pen.quadraticCurveTo(control.x, control.y, end.x, end.y);
    else pen.lineTo(end.x, end.y);
  };
  const tip = (pen: Pen, { control, to }: (typeof arcs)[number]) => {
    const [point, base] = [toward(to, control, clearance), toward(to, control, clearance + head)];
    const [dx, dy] = [(point.y - base.y) * 0.4, (base.x - point.x) * 0.4];
    polygon(pen, [point, { x: base.x + dx, y: base.y + dy }, { x: base.x - dx, y: base.y - dy }]);
  };
  const cross = (pen: Pen, arc: (typeof arcs)[number]) => {
    const { x, y } = alongArc(arc, 0.45);
    const turn = Math.atan2(arc.to.y - arc.from.y, arc.to.x - arc.from.x);
    for (const angle of [turn + 0.95, turn - 0.95]) {
      const [dx, dy] = [Math.cos(angle) * head * 0.6, Math.sin(angle) * head * 0.6];
      pen.moveTo(x - dx, y - dy);
      pen.lineTo(x + dx, y + dy);
    }
  };
  return [
    shape(role, arcs, paint, line),
    shape("heads", arcs, { fill: paint.stroke, opacity: paint.opacity }, tip),
    ...(paint.stroke === "bad" ? [shape("crosses", arcs, { ...paint, width: 1.4 }, cross)] : []),
  ];
}
