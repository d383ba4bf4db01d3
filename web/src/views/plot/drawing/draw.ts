/** Takes a scene and how to look at it, and returns the drawing: what every renderer and export shows. */

import type { Theme } from "../../../core/palette.ts";
import { addTo, clamp, pointName } from "../figure.ts";
import { type Arc, arcsOf, arrowKinds, arrowPaints, arrowShapes, chosenArcs } from "../geometry/arrows.ts";
import { type Camera, toScreen, wholeView } from "../geometry/camera.ts";
import { characterWidth, type Scene, shortened } from "../geometry/scene.ts";
import { type Position, tileLevelsOf } from "../geometry/tiles.ts";
import type { PlotOptions } from "../options.ts";
import { colouringOf, tileInk } from "./colouring.ts";
import { type Axes, drawAxes } from "./draw-axes.ts";
import { drawBoxes } from "./draw-boxes.ts";
import {
  type Drawing,
  type Ink,
  type Label,
  type Paint,
  polyline,
  type Shape,
  shape,
  traceAround,
  traceSymbol,
} from "./shapes.ts";

/** What stands out. */
export interface Emphasis {
  faded?: (point: number) => boolean;
  /** Points to ring. */
  rings: number[];
  /** Arrows to draw boldly. Those that leave `centre` are told from those that reach it. */
  arrows: number[];
  centre?: number;
}

export interface Look {
  options: PlotOptions;
  theme: Theme;
  camera?: Camera;
  emphasis?: Emphasis;
  /** Leaves out axes and labels. */
  bare?: boolean;
}

export interface Ground {
  shapes: Shape[];
  axes?: Axes;
  arcs: Arc[];
  /** What is too dense to draw at this zoom, in words. */
  omitted?: string;
}

export function dotRadius(unit: number): number {
  return clamp(Math.max(unit * 0.16, Math.min(unit * 0.34, 2.5)), 0.6, 7);
}

class Painter {
  readonly scene: Scene;
  readonly look: Look;
  readonly camera: Camera;
  readonly unit: number;
  readonly radius: number;
  tilesHidden = false;

  constructor(scene: Scene, look: Look) {
    this.scene = scene;
    this.look = look;
    this.camera = look.camera ?? wholeView;
    this.unit = scene.unit * this.camera.zoom;
    this.radius = dotRadius(scene.frames.some(({ facet }) => facet.deep) ? this.unit * 0.55 : this.unit);
  }

  positions(points: readonly number[]): Position[] {
    return points.flatMap((point) => {
      const dot = this.scene.dots.get(point);
      return dot ? toScreen(this.camera, dot) : [];
    });
  }

  /** Whether the box around some positions meets the viewport. */
  isInView(positions: Position[]): boolean {
    const { width, height } = this.scene;
    const some = (test: (at: Position) => boolean) => positions.some(test);
    const spare = this.unit;
    return (
      some(({ x }) => x > -spare) &&
      some(({ x }) => x < width + spare) &&
      some(({ y }) => y > -spare) &&
      some(({ y }) => y < height + spare)
    );
  }

  tiles(): Shape[] {
    const { outlines, space, dots } = this.scene;
    const levels = tileLevelsOf(space.figure);
    return levels.flatMap(({ coordinates }, level) => {
      const own = outlines.filter((outline) => outline.level === level);
      // Outlines less than a few pixels apart would be a solid blot.
      if (this.unit * Math.sqrt(dots.size / own.length) < 9) {
        this.tilesHidden = true;
        return [];
      }
      const innermost = level === levels.length - 1;
      const coloured = innermost && this.look.options.colour === "tile";
      const byInk = new Map<Ink, Position[][]>();
      for (const { tile, corners } of own) {
        const border = this.positions(corners);
        if (this.isInView(border))
          addTo(byInk, coloured ? tileInk(coordinates[tile] ?? []) : "accent", border);
      }
      const [least, more] = space.side === "after" ? [0.44, 0.24] : [0.3, 0.12];
      const margin = this.unit * (least + more * (levels.length - 1 - level));
      return [...byInk].flatMap(([ink, borders]) => {
        const around = (role: string, paint: Paint) =>
          shape(role, borders, paint, (pen, border) => traceAround(pen, border, margin));
        if (!innermost) return [around("outer-tiles", { stroke: "text", width: 1.4, opacity: 0.7 })];
        const outline = around("tiles", { stroke: ink, width: 1, opacity: 0.65 });
        return this.unit < 6 ? [outline] : [around("tile-fill", { fill: ink, opacity: 0.09 }), outline];
      });
    });
  }

  /** The path of execution. Its jumps are fainter than its steps. */
  order(): Shape[] {
    const { figure, side } = this.scene.space;
    const { time } = figure.plot[side];
    const path = this.positions([...this.scene.dots.keys()].sort((a, b) => (time[a] ?? 0) - (time[b] ?? 0)));
    const steps: Position[][] = [];
    const jumps: Position[][] = [];
    for (const [k, to] of path.entries()) {
      const from = path[k - 1];
      if (!from || !this.isInView([from, to])) continue;
      (Math.hypot(to.x - from.x, to.y - from.y) < 1.75 * this.unit ? steps : jumps).push([from, to]);
    }
    const width = clamp(this.radius * 0.9, 1, 4);
    return [
      shape("order-jumps", jumps, { stroke: "keyword", width: 1, opacity: 0.35 }, polyline),
      shape("order", this.unit < 6 ? [] : steps, { stroke: "keyword", width, opacity: 0.35 }, polyline),
    ];
  }

  arrows(arcs: Arc[]): Shape[] {
    const { faded } = this.look.emphasis ?? {};
    const isFaded = (arc: Arc) => faded !== undefined && (faded(arc.source) || faded(arc.sink));
    const beside = arcs.some((arc) => arc.kind === "violated") ? 0.45 : arcs.length > 150 ? 0.55 : 0.8;
    return [...arrowKinds].reverse().flatMap((kind) =>
      [true, false].flatMap((dim) => {
        const own = arcs.filter((arc) => arc.kind === kind && isFaded(arc) === dim);
        const opacity = dim ? 0.16 : kind === "violated" ? 0.9 : beside;
        return arrowShapes(`arrows ${kind}`, own, { ...arrowPaints[kind], opacity }, this.radius + 1.5);
      }),
    );
  }

  points(): Shape[] {
    const { scene, look, radius } = this;
    const { figure, side } = scene.space;
    const inkOf = colouringOf(figure, side, look.options.colour, look.theme);
    const faded = look.emphasis?.faded;
    const { zoom, x: left, y: top } = this.camera;
    // By ink, then by statement: even keys for faded points, and odd for the rest.
    const batches = new Map<Ink, Map<number, Position[]>>();
    for (const dot of scene.dots.values()) {
      const [x, y] = [dot.x * zoom + left, dot.y * zoom + top];
      if (x < -radius || y < -radius || x > scene.width + radius || y > scene.height + radius) continue;
      const ink = inkOf(dot.point);
      const batch = batches.get(ink) ?? new Map<number, Position[]>();
      if (batch.size === 0) batches.set(ink, batch);
      addTo(batch, 2 * (figure.plot.statement[dot.point] ?? 0) + (faded?.(dot.point) ? 0 : 1), { x, y });
    }
    return [...batches].flatMap(([fill, batch]) =>
      [...batch].map(([key, centres]) => {
        const paint: Paint = {
          fill,
          opacity: key % 2 ? 1 : 0.22,
          specks: radius < 2.2 ? { centres, radius } : undefined,
        };
        return shape(key % 2 ? "points" : "points faded", centres, paint, (pen, at) =>
          traceSymbol(pen, key >> 1, at, radius),
        );
      }),
    );
  }

  rings(role: string, points: readonly number[], stroke: Ink, gap = 3): Shape {
    const paint = { stroke, width: 1.8 };
    return shape(role, this.positions(points), paint, (pen, { x, y }) =>
      pen.circle(x, y, this.radius * 1.15 + gap),
    );
  }

  emphasis({ arrows, rings, centre }: Emphasis): Shape[] {
    const byInk = new Map<Ink, Arc[]>();
    const arcs = arcsOf(this.scene, this.camera, arrows);
    for (const arc of arcs) {
      addTo(byInk, arc.kind === "violated" ? "bad" : arc.sink === centre ? "accent" : "lit-strong", arc);
    }
    const width = arcs.length > 40 ? 1.4 : 2;
    return [
      ...[...byInk].flatMap(([stroke, own]) =>
        arrowShapes("lit-arrows", own, { stroke, width }, this.radius + 2),
      ),
      this.rings("rings", rings.slice(0, 600), "lit-strong"),
    ];
  }

  witness(): Drawing {
    const { figure } = this.scene.space;
    const { witness, arrows } = figure.plot;
    const ends = witness ? [witness.source, witness.sink] : [];
    const [from, to] = this.positions(ends);
    if (!from || !to) return { shapes: [], labels: [] };
    const arrow = arrows.source.findIndex((source, k) => source === ends[0] && arrows.sink[k] === ends[1]);
    const straight = { from, to, control: { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 } };
    const arcs = arrow < 0 ? [straight] : arcsOf(this.scene, this.camera, [arrow]);
    const labels = [from, to].map((at, k): Label => {
      const above = k === 0 ? from.y <= to.y : from.y > to.y;
      const text = shortened(pointName(figure, ends[k] ?? 0), 24);
      const half = (text.length * characterWidth) / 2 + 4;
      const x = this.isInView([at]) ? clamp(at.x, half, this.scene.width - half) : at.x;
      const y = at.y + (above ? -1 : 1) * (this.radius + 15);
      return { x, y, text, anchor: "middle", ink: "bad", size: 12, bold: true, halo: true };
    });
    const shapes = [
      ...arrowShapes("witness-arrow", arcs, { stroke: "bad", width: 2.6 }, this.radius + 4),
      this.rings("witness", ends, "bad"),
    ];
    return { shapes, labels };
  }
}

/** All that costs time in proportion to the points. Of the emphasis, it depends only on what is faded. */
export function drawGround(scene: Scene, look: Look): Ground {
  const painter = new Painter(scene, look);
  const { options, bare } = look;
  const axes = bare
    ? undefined
    : scene.project
      ? drawBoxes(scene.space, scene, scene.project)
      : drawAxes(scene, painter.camera);
  const { arcs, thinned } = chosenArcs(scene, painter.camera, !options.arrows);
  const marks = [painter.arrows(arcs), painter.points()];
  const shapes = [
    ...(axes?.grid ?? []),
    ...(options.tiles ? painter.tiles() : []),
    ...(options.order ? painter.order() : []),
    // Close points would bury the few arrows that they are given.
    ...(painter.unit < 8 ? marks.reverse() : marks).flat(),
  ];
  const hidden = [thinned && arcs.length === 0 && "arrows", painter.tilesHidden && "tiles"].filter(Boolean);
  const omitted = [
    thinned && arcs.length > 0 && "arrows thinned",
    hidden.length > 0 && `zoom in for ${hidden.join(" and ")}`,
  ];
  return {
    shapes: shapes.filter(({ count }) => count > 0),
    axes,
    arcs,
    omitted: omitted.filter(Boolean).join("; "),
  };
}

/** What lies over the ground: the witness, what is pointed at, and the axes. */
export function drawCover(scene: Scene, look: Look, { axes }: Ground): Drawing {
  const painter = new Painter(scene, look);
  const witness = painter.witness();
  const shapes = [
    ...witness.shapes,
    ...(look.emphasis ? painter.emphasis(look.emphasis) : []),
    ...(axes?.rulers ?? []),
  ];
  return {
    shapes: shapes.filter(({ count }) => count > 0),
    labels: axes ? [...axes.labels, ...witness.labels] : [],
  };
}

export function draw(scene: Scene, look: Look): Ground & Drawing {
  const ground = drawGround(scene, look);
  const { shapes, labels } = drawCover(scene, look, ground);
  return { ...ground, shapes: [...ground.shapes, ...shapes], labels };
}
