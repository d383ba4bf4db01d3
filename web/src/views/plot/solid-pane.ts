/** One order of the iteration space in three dimensions. It is loaded, with three.js, on first use. */

import { css, html, nothing, type PropertyValues } from "lit";
import {
  AmbientLight,
  DirectionalLight,
  Fog,
  type Group,
  OrthographicCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import type { Target } from "../../core/highlights.ts";
import { palettes } from "../../core/palette.ts";
import { firstTurn } from "../../core/screen.ts";
import { themeOf } from "../../core/theme.ts";
import { define } from "../../core/view.ts";
import { remembered } from "../remembered.ts";
import type { Emphasis } from "./drawing/draw.ts";
import { drawBoxes } from "./drawing/draw-boxes.ts";
import { svgLabels, svgShapes } from "./drawing/render-svg.ts";
import { type Ink, shape } from "./drawing/shapes.ts";
import { clamp, pointName } from "./figure.ts";
import type { Space } from "./geometry/space.ts";
import type { Position } from "./geometry/tiles.ts";
import { cheapest } from "./gestures/picking.ts";
import { arrowKeys, type PointerActions } from "./gestures/pointer.ts";
import { Pane, samePoints } from "./pane.ts";
import { dispose, markObjects, type Solid, solidOf, tileObjects } from "./solid-model.ts";

const unmoved = { zoom: 1, x: 0, y: 0 };

class SolidPane extends Pane {
  static override styles = [
    Pane.styles,
    css`.empty { display: grid; gap: var(--space-2); justify-items: center; margin: auto; }`,
  ];

  #renderer: WebGLRenderer | undefined;
  #unavailable = false;
  readonly #world = new Scene();
  readonly #eye = new OrthographicCamera();
  readonly #lamp = new DirectionalLight(0xffffff, 1.5);
  #view = unmoved;
  /** The pixels in one unit. */
  #unit = 1;
  #solid: Solid | undefined;
  #positions = new Map<number, Vector3>();
  #morphFrom: Map<number, Vector3> | undefined;
  readonly #groups = new Map<string, Group>();
  readonly #marks = remembered<{ thinned: boolean; emphasis?: Emphasis }>();
  readonly #tiles = remembered<boolean>();

  protected readonly keyHelp = "Arrow keys turn the plot, and pan with Shift.";

  protected readonly pointerActions: PointerActions = {
    hover: (at) => this.point(at && this.#targetAt(at, 8)),
    tap: (at, coarse) => this.session.select(this.#targetAt(at, coarse ? 22 : 8)),
    drag: (_from, _at, by, shifted) => this.#move(by, shifted),
    release: () => {},
    pinch: (factor, centre, by) => {
      this.#move(by, true);
      this.zoom(factor, centre);
    },
  };

  constructor() {
    super();
    this.#world.add(new AmbientLight(0xffffff, 1.9), this.#lamp);
  }

  /** The panes of one session turn together. */
  #turnTo(turn: typeof firstTurn): void {
    this.session.screen.value = { ...this.session.screen.value, ...turn };
  }

  protected override watched() {
    return [...super.watched(), this.session.screen];
  }

  override connectedCallback(): void {
    super.connectedCallback();
    try {
      this.#renderer = new WebGLRenderer({ alpha: true, antialias: true });
      this.#renderer.domElement.setAttribute("aria-hidden", "true");
      this.#renderer.domElement.addEventListener("webglcontextrestored", () => this.requestUpdate());
    } catch {
      this.#unavailable = true;
    }
  }

  /** A browser allows a page only a few WebGL contexts. */
  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#renderer?.dispose();
    this.#renderer?.forceContextLoss();
  }

  protected override firstUpdated(): void {
    if (!this.#unavailable) super.firstUpdated();
  }

  #move(by: Position, panning: boolean): void {
    const { yaw, pitch } = this.session.screen.value;
    this.point(undefined);
    if (panning) this.#view = { ...this.#view, x: this.#view.x + by.x, y: this.#view.y + by.y };
    else this.#turnTo({ yaw: yaw - by.x / 130, pitch: clamp(pitch + by.y / 130, -1.5, 1.5) });
    this.requestUpdate();
  }

  protected isZoomed(): boolean {
    return this.#view.zoom > 1;
  }

  protected zoom(factor: number, centre: Position): void {
    const { x, y, zoom: old } = this.#view;
    const zoom = clamp(old * factor, 1, 16);
    const around = (offset: number, fixed: number) => fixed + ((offset - fixed) * zoom) / old;
    const [across, down] = [centre.x - this.size.width / 2, centre.y - this.size.height / 2];
    this.#view = zoom === 1 ? unmoved : { zoom, x: around(x, across), y: around(y, down) };
    if (factor === 0) this.#turnTo(firstTurn);
    this.requestUpdate();
  }

  protected replay(): void {
    this.#morphFrom = this.original && solidOf(this.original).positions;
    this.startMorph();
  }

  protected override onKey(event: KeyboardEvent): boolean {
    const direction = arrowKeys[event.key];
    if (direction) this.#move({ x: direction.x * 20, y: direction.y * 20 }, event.shiftKey);
    return direction !== undefined || super.onKey(event);
  }

  #onScreen(at: Vector3): Vector3 {
    const { x, y, z } = at.clone().project(this.#eye);
    return new Vector3(((x + 1) * this.size.width) / 2, ((1 - y) * this.size.height) / 2, z);
  }

  protected positionOf(point: number): Position | undefined {
    const at = this.#positions.get(point);
    return at && this.#onScreen(at);
  }

  /** Among the points under the pointer, nearness to the eye counts as much as a few pixels. */
  #targetAt({ x, y }: Position, reach: number): Target | undefined {
    const cost = ([, at]: [number, Vector3]) => {
      const seen = this.#onScreen(at);
      const distance = Math.hypot(seen.x - x, seen.y - y);
      return distance < reach ? distance + 8 * seen.z : Infinity;
    };
    const found = cheapest(this.#positions, cost);
    return found && { kind: "point", index: found[0] };
  }

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    const old: Space | undefined = this.#solid?.space;
    if (old === this.space) return;
    const solid = solidOf(this.space);
    this.#solid = solid;
    this.#morphFrom = old && samePoints(old, this.space) ? this.#positions : undefined;
    const moves = ([point, at]: [number, Vector3]) => this.#morphFrom?.get(point)?.equals(at) === false;
    if ([...solid.positions].some(moves)) this.startMorph();
  }

  #aim({ size }: Solid): void {
    const { width, height } = this.size;
    const { yaw, pitch } = this.session.screen.value;
    const { zoom, x, y } = this.#view;
    const radius = size.length() / 2;
    // The scale fits the first view, and does not change as the plot turns.
    const wide = size.x * Math.cos(firstTurn.yaw) + size.z * Math.sin(firstTurn.yaw);
    const deep = size.x * Math.sin(firstTurn.yaw) + size.z * Math.cos(firstTurn.yaw);
    const high = size.y * Math.cos(firstTurn.pitch) + deep * Math.sin(firstTurn.pitch);
    const unit = zoom * clamp(Math.min((width - 110) / wide, (height - 56) / high), 1e-3, 60);
    this.#unit = unit;
    Object.assign(this.#eye, {
      left: (-width / 2 - x) / unit,
      right: (width / 2 - x) / unit,
      top: (height / 2 + y) / unit,
      bottom: (-height / 2 + y) / unit,
      near: 0,
      far: 4 * radius,
    });
    this.#eye.position.setFromSphericalCoords(2 * radius, Math.PI / 2 - pitch, yaw);
    this.#eye.lookAt(0, 0, 0);
    this.#eye.updateProjectionMatrix();
    this.#eye.updateMatrixWorld();
    this.#lamp.position.copy(this.#eye.position).add(new Vector3(0, radius, 0));
    this.#world.fog = new Fog(palettes[themeOf(this)].surface, 1.3 * radius, 3.9 * radius);
  }

  #axes({ space, corners }: Solid) {
    return drawBoxes(space, this.size, (facet, { across, down, deep }) =>
      this.#onScreen(new Vector3(across, -down, -deep).add(corners.get(facet) as Vector3)),
    );
  }

  #replace(name: string, group: Group): void {
    const old = this.#groups.get(name);
    if (old) dispose(old);
    this.#groups.set(name, group);
    this.#world.add(group);
  }

  protected override render() {
    const [renderer, solid] = [this.#renderer, this.#solid];
    if (this.#unavailable) {
      return html`<p class="empty" role="status">3D needs WebGL, which this browser does not offer.
        <button @click=${() => this.session.store.setView("plot.dimensions", 2)}>Show slices in 2D</button></p>`;
    }
    if (!renderer || !solid || this.size.width === 0) return this.frame(nothing, nothing, nothing, true);
    const { space, options, session } = this;
    const [share, theme, settings] = [this.morphShare(), themeOf(this), JSON.stringify(options)];
    const keys = [space, share, theme, settings, this.highlight, session.playhead.value, this.state.view];
    const { thinned, emphasis } = this.#marks(keys, () => {
      const between = ([point, to]: [number, Vector3]) =>
        [point, (this.#morphFrom?.get(point) ?? to).clone().lerp(to, share)] as const;
      this.#positions = share < 1 ? new Map([...solid.positions].map(between)) : solid.positions;
      const emphasis = this.emphasis();
      const { group, thinned } = markObjects(space, this.#positions, options, theme, emphasis);
      this.#replace("marks", group);
      return { thinned, emphasis };
    });
    const tilesHidden = this.#tiles([space, theme, settings], () => {
      const { group, hidden } = tileObjects(solid, options, theme);
      this.#replace("tiles", group);
      return hidden;
    });
    (this.#groups.get("tiles") as Group).visible = share === 1;
    this.#aim(solid);

    const { grid, labels, titles } = this.#axes(solid);
    const { witness } = space.figure.plot;
    const ends = witness ? [witness.source, witness.sink] : [];
    const rings = (role: string, points: number[], stroke: Ink) =>
      shape(
        role,
        points.flatMap((point) => this.positionOf(point) ?? []),
        { stroke, width: 1.8 },
        (pen, { x, y }) => pen.circle(x, y, this.#unit * 0.15 + 3),
      );
    for (const [k, point] of ends.entries()) {
      const [at, other] = [this.positionOf(point), this.positionOf(ends[1 - k])];
      if (!at || !other) continue;
      const y = at.y + (at.y < other.y || (at.y === other.y && k === 0) ? -18 : 18);
      labels.push({
        x: at.x,
        y,
        text: pointName(space.figure, point),
        anchor: "middle",
        ink: "bad",
        size: 12,
        bold: true,
        halo: true,
      });
    }
    const marks = [
      rings("witness", ends, "bad"),
      rings("rings", emphasis?.rings.slice(0, 300) ?? [], "lit-strong"),
    ];
    const picture = html`<svg aria-hidden="true">${svgShapes(grid)}</svg>${renderer.domElement}
      <svg aria-hidden="true">${svgShapes(marks)}${svgLabels(labels)}</svg>`;
    const note = [thinned && "arrows thinned", tilesHidden && "too many tiles to outline"]
      .filter(Boolean)
      .join("; ");
    const overlay = html`<svg>${titles.map((title) => this.axisTitle(title))}</svg>${note ? html`<p class="note">${note}</p>` : nothing}`;
    return this.frame(picture, overlay, this.tip(), true);
  }

  protected override updated(): void {
    const renderer = this.#renderer;
    if (!renderer || this.size.width === 0) return;
    const scale = Math.min(devicePixelRatio, 2);
    const { width, height } = this.size;
    if (
      renderer.domElement.width !== Math.floor(width * scale) ||
      renderer.domElement.height !== Math.floor(height * scale)
    ) {
      renderer.setDrawingBufferSize(width, height, scale);
    }
    renderer.render(this.#world, this.#eye);
  }
}

define("pp-solid-pane", SolidPane);
