/** One order of the iteration space in two dimensions: pan and zoom, pointing, the morph, and gestures. */

import { html, nothing, type PropertyDeclarations, type PropertyValues } from "lit";
import { guard } from "lit/directives/guard.js";
import type { Target } from "../../core/highlights.ts";
import { themeOf } from "../../core/theme.ts";
import { define } from "../../core/view.ts";
import { remembered } from "../remembered.ts";
import { dotRadius, drawCover, drawGround, type Ground } from "./drawing/draw.ts";
import { paintShapes } from "./drawing/render-canvas.ts";
import { svgLabels, svgShapes } from "./drawing/render-svg.ts";
import { type Camera, panned, revealing, toScene, toScreen, wholeView, zoomed } from "./geometry/camera.ts";
import { type Dot, morphed, type Scene, sceneOf, unitOf } from "./geometry/scene.ts";
import type { Space } from "./geometry/space.ts";
import type { Position } from "./geometry/tiles.ts";
import { dragged, nudged, previewed, type Tool, tileGuides } from "./gestures/gestures.ts";
import { arcNear, dotBeyond, dotNear } from "./gestures/picking.ts";
import { arrowKeys, type PointerActions } from "./gestures/pointer.ts";
import { Proposal } from "./gestures/proposal.ts";
import { Pane, samePoints } from "./pane.ts";

/** With more points than this, a canvas takes over from SVG. */
const svgPointLimit = 1200;

class FlatPane extends Pane {
  static override properties: PropertyDeclarations = {
    tool: { attribute: false },
    peer: { attribute: false },
  };

  declare tool: Tool;
  /** The space drawn beside this one, whose scale it shares. */
  declare peer: Space | undefined;

  #scene: Scene | undefined;
  /** The scene as last drawn, in the midst of a morph or a gesture too. */
  #shown: Scene | undefined;
  #morphFrom: Scene | undefined;
  #ground: Ground | undefined;
  readonly #grounds = remembered<Ground>();
  /** What the canvas holds. */
  #painted: Ground | undefined;
  #camera: Camera = wholeView;
  readonly #proposal = new Proposal(this);

  protected readonly keyHelp =
    "Arrow keys move from point to point, and pan with Shift. With the skew, shift or tile tool they shape the step, Enter adds it and Escape drops it.";

  protected readonly pointerActions: PointerActions = {
    hover: (at) => this.point(at && this.#targetAt(at, false)),
    tap: (at, coarse) => {
      const target = this.#targetAt(at, coarse);
      if (target?.kind === "point") this.cursor = target.index;
      this.session.select(target);
    },
    drag: (from, at, by, shifted) => {
      const scene = this.#scene;
      if (!scene) return;
      this.point(undefined);
      if (this.tool === "explore" || shifted) return this.#look(panned(this.#camera, scene, by.x, by.y));
      const [start, end] = [toScene(this.#camera, from), toScene(this.#camera, at)];
      const anchor = dotNear(scene, start);
      const origin = this.tool === "tile" && anchor ? anchor : start;
      if (anchor)
        this.#proposal.set(
          scene,
          dragged(this.tool, anchor, { x: end.x - origin.x, y: end.y - origin.y }),
          true,
        );
    },
    release: (cancelled) => this.#proposal.end(!cancelled),
    pinch: (factor, centre, by) => {
      if (this.#scene) this.#camera = panned(this.#camera, this.#scene, by.x, by.y);
      this.zoom(factor, centre);
    },
  };

  #look(camera: Camera): void {
    this.#camera = camera;
    this.requestUpdate();
  }

  protected isZoomed(): boolean {
    return this.#camera.zoom > 1;
  }

  protected zoom(factor: number, centre: Position): void {
    if (this.#scene) this.#look(zoomed(this.#camera, this.#scene, factor, centre));
  }

  protected positionOf(point: number): Position | undefined {
    const dot = this.#shown?.dots.get(point);
    return dot && toScreen(this.#camera, dot);
  }

  protected replay(): void {
    this.#morphFrom = this.original && this.#fitted(this.original, this.peer && this.space);
    this.startMorph();
  }

  #targetAt(at: Position, coarse: boolean): Target | undefined {
    if (!this.#scene) return undefined;
    const { zoom } = this.#camera;
    const reach = coarse ? 22 : dotRadius(this.#scene.unit * zoom) + 4;
    const dot = dotNear(this.#scene, toScene(this.#camera, at), reach / zoom);
    if (dot) return { kind: "point", index: dot.point };
    const arc = arcNear(this.#ground?.arcs ?? [], at, 3.5);
    return arc && { kind: "arrow", index: arc.arrow };
  }

  protected override moveCursor(point: number | undefined): void {
    super.moveCursor(point);
    const dot = this.#cursorDot();
    if (dot && this.#scene) this.#look(revealing(this.#camera, this.#scene, dot));
  }

  #cursorDot(): Dot | undefined {
    return this.#scene?.dots.get(this.cursor ?? -1);
  }

  protected override onKey(event: KeyboardEvent): boolean {
    const [scene, direction, { gesture }] = [this.#scene, arrowKeys[event.key], this.#proposal];
    if (gesture && (event.key === "Enter" || event.key === "Escape")) {
      if (event.key === "Enter") this.#proposal.end(true);
      else this.#proposal.abandon();
      return true;
    }
    if (!scene || !direction) return super.onKey(event);
    const cursor = this.#cursorDot();
    if (event.shiftKey) this.#look(panned(this.#camera, scene, -48 * direction.x, -48 * direction.y));
    else if (this.tool === "explore") {
      this.moveCursor((cursor ? dotBeyond(scene, cursor, direction) : dotNear(scene, { x: 0, y: 0 }))?.point);
    } else {
      const corner = this.tool === "tile" ? { x: 0, y: 0 } : { x: scene.width, y: scene.height };
      const anchor = cursor ?? dotNear(scene, corner);
      const begun = gesture ?? (anchor && { tool: this.tool, anchor, across: 0, down: 0 });
      if (begun) this.#proposal.set(scene, nudged(begun, direction), false);
    }
    return true;
  }

  /** Two panes share a scale, unless that would waste most of one. */
  #fitted(space: Space, peer: Space | undefined): Scene {
    const own = unitOf(space, this.size);
    const width = (this.parentElement?.clientWidth ?? 0) - this.size.width;
    const shared = peer ? unitOf(peer, width > 0 ? { ...this.size, width } : this.size) : own;
    return sceneOf(space, this.size, { largestUnit: own < 1.5 * shared ? Math.min(own, shared) : own });
  }

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    const [old, { width, height }] = [this.#scene, this.size];
    if (changed.has("tool")) this.#proposal.clear();
    if (width === 0 || (old?.space === this.space && old.width === width && old.height === height)) return;
    const scene = this.#fitted(this.space, this.peer);
    this.#scene = scene;
    this.#proposal.clear();
    if (!old || old.space === this.space) return;
    const { figure, side } = old.space;
    const related = samePoints(old.space, this.space);
    if (!related || figure.region !== this.space.figure.region || side !== this.space.side)
      this.#camera = wholeView;
    this.#morphFrom = related ? this.#shown : undefined;
    const moves = (dot: Dot) => {
      const { x, y } = this.#morphFrom?.dots.get(dot.point) ?? dot;
      return Math.abs(x - dot.x) + Math.abs(y - dot.y) > 1;
    };
    if ([...scene.dots.values()].some(moves)) this.startMorph();
  }

  protected override render() {
    const [scene, camera, { gesture, script }] = [this.#scene, this.#camera, this.#proposal];
    const captive = this.tool !== "explore" || this.isZoomed();
    if (!scene) return this.frame(nothing, nothing, nothing, captive);
    const share = this.morphShare();
    const moving = share < 1 && this.#morphFrom ? morphed(scene, this.#morphFrom.dots, share) : scene;
    this.#shown = gesture ? previewed(scene, gesture, script) : moving;
    const options = gesture?.tool === "tile" ? { ...this.options, tiles: false } : this.options;
    const [shown, look] = [this.#shown, { options, camera, theme: themeOf(this), emphasis: this.emphasis() }];
    const keys = [shown, camera, look.theme, look.emphasis?.faded, JSON.stringify(options)];
    const ground = this.#grounds(keys, () => drawGround(shown, look));
    const { shapes, labels } = drawCover(shown, look, ground);
    if (gesture) shapes.push(...tileGuides(scene, gesture, this.#proposal.outcome, camera));
    this.#ground = ground;

    const onCanvas = scene.dots.size > svgPointLimit;
    const picture = html`${onCanvas ? html`<canvas aria-hidden="true"></canvas>` : nothing}
      <svg aria-hidden="true">${guard([ground], () => svgShapes(onCanvas ? [] : ground.shapes))}${svgShapes(shapes)}${svgLabels(labels)}</svg>`;
    const note = scene.dots.size === 0 ? "No points in this slice" : ground.omitted;
    const overlay = html`<svg>${ground.axes?.titles.map((title) => this.axisTitle(title))}</svg>
      ${note ? html`<p class="note">${note}</p>` : nothing}`;
    const tip = gesture
      ? this.tipAt(this.positionOf(gesture.anchor.point), this.#proposal.words())
      : this.tip();
    return this.frame(picture, overlay, tip, captive);
  }

  protected override updated(): void {
    const canvas = this.renderRoot.querySelector("canvas");
    const context = canvas?.getContext("2d");
    if (!canvas || !context || !this.#ground || this.#ground === this.#painted) return;
    this.#painted = this.#ground;
    const scale = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.round(this.size.width * scale), Math.round(this.size.height * scale)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.clearRect(0, 0, width, height);
    paintShapes(context, this.#ground.shapes, themeOf(this));
  }
}

define("pp-flat-pane", FlatPane);
