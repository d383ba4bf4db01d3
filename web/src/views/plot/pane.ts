/** What the flat and the solid plot share: a header with slices and zoom, a surface, a tooltip, and links. */

import { css, html, nothing, type PropertyDeclarations, type PropertyValues, svg } from "lit";
import { live } from "lit/directives/live.js";
import type { Target } from "../../core/highlights.ts";
import { viewOption } from "../../core/state.ts";
import { themeChanges } from "../../core/theme.ts";
import { prefersReducedMotion, View, type Watchable } from "../../core/view.ts";
import { iconButton } from "../../ui/icons.ts";
import { isSelected } from "../linked.ts";
import type { Emphasis } from "./drawing/draw.ts";
import type { Title } from "./drawing/draw-axes.ts";
import { linkEmphasis, playbackEmphasis } from "./drawing/emphasis.ts";
import { clamp } from "./figure.ts";
import { loopsAlong } from "./geometry/groups.ts";
import { type Size, titleWidth } from "./geometry/scene.ts";
import { type Space, slicesOf } from "./geometry/space.ts";
import type { Position } from "./geometry/tiles.ts";
import { pointInTurn } from "./gestures/picking.ts";
import { type PointerActions, positionIn, trackPointers } from "./gestures/pointer.ts";
import { type PlotOptions, type Side, sliceKey, sliceName } from "./options.ts";
import { accessWords, arrowWords, pointWords, spaceWords } from "./words.ts";

const morphMilliseconds = 650;

/** Whether two spaces hold the same instances, so that one can morph into the other. */
export function samePoints({ figure: { plot: a } }: Space, { figure: { plot: b } }: Space): boolean {
  const same = (statement: number, point: number) =>
    statement === b.statement[point] &&
    a.iterators[point].every((value, k) => value === b.iterators[point][k]);
  return a === b || (a.statement.length === b.statement.length && a.statement.every(same));
}

export abstract class Pane extends View {
  static override properties: PropertyDeclarations = {
    space: { attribute: false },
    original: { attribute: false },
    options: { attribute: false },
    heading: { attribute: false },
  };

  static override styles = [
    View.styles,
    css`
      :host { display: flex; flex-direction: column; min-height: 0; }
      .head { display: flex; flex-wrap: wrap; align-items: center; gap: 0 var(--space-2); padding: 2px 6px 0 var(--space-3); }
      .head strong { font-size: var(--text-s); font-weight: 600; }
      .head label { display: inline-flex; flex: 1 1 84px; max-width: 130px; align-items: center; gap: 6px; color: var(--muted); }
      .head label span { min-width: 5ch; font-size: var(--text-xs); white-space: nowrap; }
      .head input { flex: 1; width: 0; height: 24px; margin: 0; }
      .zoom { display: flex; margin-left: auto; }
      .stage { position: relative; flex: 1; min-height: 0; overflow: hidden; }
      .surface, .stage > svg, .surface > * { position: absolute; inset: 0; width: 100%; height: 100%; }
      .surface { outline-offset: -3px; border-radius: var(--radius); user-select: none; -webkit-user-select: none; touch-action: pan-y; }
      .surface.captive { touch-action: none; cursor: grab; }
      .surface.pointing { cursor: pointer; }
      .stage > svg { pointer-events: none; }
      text { font-family: var(--mono); }
      .halo { paint-order: stroke; stroke: var(--surface); stroke-width: 5px; stroke-linejoin: round; }
      .tip, .note { position: absolute; font-size: var(--text-xs); pointer-events: none; }
      .tip { width: max-content; max-width: min(300px, 92%); padding: 4px 8px; border-radius: var(--radius); background: var(--text); color: var(--surface); }
      .title rect { fill: var(--surface); }
      .title text { fill: var(--text); font-size: 12.5px; font-weight: 600; }
      .title[role="button"] { pointer-events: all; cursor: pointer; outline: none; }
      .title[role="button"] rect { stroke: var(--line-strong); stroke-opacity: 0.55; }
      .title.lit rect { fill: var(--lit); }
      .title:focus-visible rect { stroke: var(--accent); stroke-width: 2px; stroke-opacity: 1; }
      .tip .badge { margin-left: 6px; }
      .tip small { display: block; font: 11px / 1.4 var(--mono); }
      .note { right: 8px; bottom: 2px; padding: 0 4px; border-radius: 4px; background: var(--surface); color: var(--muted); }
    `,
  ];

  declare space: Space;
  /** The space before the steps, if there are steps. */
  declare original: Space | undefined;
  declare options: PlotOptions;
  declare heading: string;

  protected size: Size = { width: 0, height: 0 };
  /** The point that the keyboard is on. */
  protected cursor: number | undefined;
  /** What this pane's own pointer or cursor is on. */
  protected pointed: Target | undefined;
  #morphStart: number | undefined;
  #frame = 0;
  #summary = "";
  readonly #observer = new ResizeObserver(([{ contentRect }]) => {
    this.size = { width: contentRect.width, height: contentRect.height };
    this.requestUpdate();
  });

  protected abstract readonly pointerActions: PointerActions;
  /** How the keys work, for a screen reader. */
  protected abstract readonly keyHelp: string;
  protected abstract isZoomed(): boolean;
  /** A factor of 0 shows the whole again. */
  protected abstract zoom(factor: number, centre: Position): void;
  protected abstract positionOf(point: number): Position | undefined;
  /** Plays the morph from the original order. */
  protected abstract replay(): void;

  protected override watched(): Watchable[] {
    const { highlight, selection, playhead, readOnly } = this.session;
    return [highlight, selection, playhead, readOnly, themeChanges];
  }

  /** Its owner may be about to remove it, or to give it the new picture's space. */
  protected override shouldUpdate(changed: PropertyValues): boolean {
    return super.shouldUpdate(changed) && this.space.figure.plot === this.picture?.plot;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.hasUpdated) this.#observer.observe(this.surface);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#observer.disconnect();
    cancelAnimationFrame(this.#frame);
  }

  protected get surface(): HTMLElement {
    return this.renderRoot.querySelector(".surface") as HTMLElement;
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (!changed.has("space")) return;
    this.#summary = spaceWords(this.space);
    this.pointed = undefined;
    const previous = changed.get("space") as Space | undefined;
    if (previous && !samePoints(previous, this.space)) this.cursor = undefined;
  }

  protected override firstUpdated(): void {
    const { surface } = this;
    this.#observer.observe(surface);
    trackPointers(surface, this.pointerActions);
    // The wheel scrolls the page until the plot has the focus. A trackpad's pinch comes with Ctrl.
    const onWheel = (event: WheelEvent) => {
      const held = event.ctrlKey || event.metaKey;
      if (!held && (!surface.matches(":focus") || (event.deltaY > 0 && !this.isZoomed()))) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20);
      this.zoom(Math.exp(clamp(-pixels * (held ? 0.01 : 0.003), -0.3, 0.3)), positionIn(surface, event));
    };
    surface.addEventListener("wheel", onWheel, { passive: false });
  }

  protected emphasis(): Emphasis | undefined {
    const { figure, side } = this.space;
    const now = this.session.playhead.value;
    const linked = linkEmphasis(figure, this.highlight, this.session.selection.value);
    if (now === undefined) return linked;
    const clock = figure.plot[side][viewOption(this.state, "playback.parallel", false) ? "front" : "time"];
    const played = playbackEmphasis(figure.plot, clock, now);
    return linked ? { ...linked, faded: linked.faded ?? played.faded } : played;
  }

  protected startMorph(): void {
    this.#morphStart = prefersReducedMotion() ? undefined : performance.now();
    this.requestUpdate();
  }

  /** How far the morph has come, from 0 to 1. Until it is 1, asking brings another frame. */
  protected morphShare(): number {
    const time = (performance.now() - (this.#morphStart ?? -Infinity)) / morphMilliseconds;
    this.toggleAttribute("morphing", time < 1);
    if (time >= 1) return 1;
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.requestUpdate());
    return (1 - Math.cos(Math.PI * time)) / 2;
  }

  protected point(target: Target | undefined): void {
    if (!target && !this.pointed) return;
    if (JSON.stringify(target) !== JSON.stringify(this.pointed)) this.requestUpdate();
    this.pointed = target;
    this.session.hover(target);
  }

  protected moveCursor(point: number | undefined): void {
    this.cursor = point ?? this.cursor;
    if (this.cursor !== undefined) this.point({ kind: "point", index: this.cursor });
  }

  /** Returns whether the key was used. */
  protected onKey({ key }: KeyboardEvent): boolean {
    const { figure, side, facets } = this.space;
    const inTurn = (from: number | undefined, sense: 1 | -1) => {
      const points = facets.flatMap(({ places }) => places.map(({ point }) => point));
      this.moveCursor(pointInTurn(points, figure.plot[side].time, from, sense));
    };
    if (key === "+" || key === "=") this.#zoomOnCentre(1.5);
    else if (key === "-") this.#zoomOnCentre(1 / 1.5);
    else if (key === "0") this.#zoomOnCentre(0);
    else if (key === "PageDown" || key === ".") inTurn(this.cursor, 1);
    else if (key === "PageUp" || key === ",") inTurn(this.cursor, -1);
    else if (key === "Home") inTurn(undefined, 1);
    else if (key === "End") inTurn(undefined, -1);
    else if (key === "Enter" || key === " ") {
      if (this.cursor === undefined) inTurn(undefined, 1);
      if (this.cursor !== undefined) this.session.select({ kind: "point", index: this.cursor });
    } else if (key === "Escape" && this.session.selection.value) this.session.select(undefined);
    else return false;
    return true;
  }

  #zoomOnCentre(factor: number): void {
    const cursor = this.cursor === undefined ? undefined : this.positionOf(this.cursor);
    this.zoom(factor, cursor ?? { x: this.size.width / 2, y: this.size.height / 2 });
  }

  #onKeyDown(event: KeyboardEvent): void {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && this.onKey(event)) event.preventDefault();
  }

  /** Beside a position, on the side where there is more room. */
  protected tipAt(at: Position | undefined, content: unknown) {
    if (!at) return nothing;
    const share = clamp(at.x / this.size.width, 0, 1);
    const [top, lift] = at.y > this.size.height / 2 ? [at.y - 44, 100] : [at.y + 44, 0];
    const place = `left:${share * 100}%;top:${top}px;transform:translate(${-share * 100}%,${-lift}%)`;
    return html`<div class="tip" .style=${place}>${content}</div>`;
  }

  protected tip() {
    const { figure, side } = this.space;
    const target = this.pointed;
    if (target?.kind === "arrow") {
      return this.tipAt(
        this.positionOf(figure.plot.arrows.sink[target.index]),
        arrowWords(figure, target.index),
      );
    }
    if (target?.kind !== "point" || isSelected(this.session, target)) return nothing;
    const words = html`${pointWords(figure, side, target.index)} <small>${accessWords(figure, target.index)}</small>`;
    return this.tipAt(this.positionOf(target.index), words);
  }

  /** The name of an axis, as the button for its loop's menu. */
  protected axisTitle({ x, y, text, axis }: Title) {
    const loops = axis.dimension ? loopsAlong(axis.dimension) : [];
    const width = titleWidth(text);
    const lit = loops.some(({ id }) => this.highlight.loops.has(id));
    const current = this.space.figure.region.loops.filter(({ id }) => loops.some((loop) => loop.id === id));
    const active = current.length > 0 && !this.session.readOnly.value;
    const open = async ({ currentTarget }: Event) =>
      (await import("../loop-menu.ts")).openLoopMenu(this.session, current, currentTarget as SVGElement);
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      void open(event);
    };
    const enter = () => this.session.hover({ kind: "loop", id: loops[0].id });
    const leave = () => this.session.hover();
    const face = svg`<rect x=${-width / 2} y="-12" width=${width} height="24" rx="12" />
      <text text-anchor="middle" dy="0.35em">${text}</text>`;
    return active
      ? svg`<g class="title ${lit ? "lit" : ""}" transform="translate(${x} ${y})" role="button" tabindex="0"
          aria-haspopup="menu"  @click=${open} @keydown=${onKey}
          @pointerenter=${enter} @pointerleave=${leave} @focus=${enter} @blur=${leave}>
          <title>Steps for loop ${axis.dimension?.label}</title>${face}</g>`
      : svg`<g class="title ${lit ? "lit" : ""}" transform="translate(${x} ${y})">${face}</g>`;
  }

  #head() {
    const move = (name: string, shared: boolean, { valueAsNumber }: HTMLInputElement) => {
      const sides: Side[] = shared ? ["before", "after"] : [this.space.side];
      this.session.store.setViews(sides.map((side) => [sliceKey(sliceName(side, name)), valueAsNumber]));
    };
    const slider = ({ name, value, lower, upper, shared }: ReturnType<typeof slicesOf>[number]) => html`
      <label title="The plot shows one slice along this loop">
        <span class="mono" aria-hidden="true">${name} = ${value}</span>
        <input type="range" aria-label="${this.heading}: slice at ${name}" min=${lower} max=${upper} .value=${live(`${value}`)}
          @input=${(event: Event) => move(name, shared, event.target as HTMLInputElement)}>
      </label>`;
    const replayable = this.space.side === "after" && !prefersReducedMotion();
    return html`<div class="head">
      <strong>${this.heading}</strong>
      ${slicesOf(this.space).map(slider)}
      <span class="zoom">
        ${replayable ? iconButton("replay", "Replay the morph from the original order", () => this.replay()) : nothing}
        ${iconButton("minus", "Zoom out", () => this.#zoomOnCentre(1 / 1.5))}
        ${iconButton("plus", "Zoom in", () => this.#zoomOnCentre(1.5))}
        ${iconButton("fit", "Show the whole plot", () => this.#zoomOnCentre(0))}
      </span>
    </div>`;
  }

  /** A `captive` surface keeps touches to itself, where another lets them scroll the page. */
  protected frame(picture: unknown, overlay: unknown, tip: unknown, captive: boolean) {
    return html`${this.#head()}
      <div class="stage">
        <div class="surface ${captive ? "captive" : ""} ${this.pointed ? "pointing" : ""}" tabindex="0"
          role="application" aria-roledescription="plot" aria-label="${this.heading}: ${this.#summary}"
          aria-describedby="keys" @keydown=${this.#onKeyDown} @blur=${() => this.point(undefined)}>${picture}</div>
        ${overlay}
        <div aria-live="polite">${tip}</div>
      </div>
      <p id="keys" hidden>${this.keyHelp} Page Up and Page Down follow the order of execution. Enter selects a
        point. Plus, minus and 0 zoom.</p>`;
  }
}
