/** Plays the order of execution. The plot follows the playhead, and the arrays show what is read and written. */

import { css, html, nothing, type PropertyDeclarations, svg } from "lit";
import { live } from "lit/directives/live.js";
import type { Target } from "../core/highlights.ts";
import { viewOption } from "../core/state.ts";
import { define, View } from "../core/view.ts";
import { icon, iconButton } from "../ui/icons.ts";
import { linked } from "./linked.ts";
import { drawArray } from "./playback/draw-array.ts";
import {
  cellOf,
  type Grid,
  gridsOf,
  layersAt,
  layersTouched,
  type Snapshot,
  snapshotAt,
  subscriptsOf,
  type Timeline,
  timelinesOf,
  withBuffers,
} from "./playback/memory.ts";
import { pointsAt } from "./plot/drawing/emphasis.ts";
import { svgShapes } from "./plot/drawing/render-svg.ts";
import { clamp, counted, elementName, extent, type Figure, pointName } from "./plot/figure.ts";
import { arrowKeys, positionIn } from "./plot/gestures/pointer.ts";
import { hasSteps, plotOptionsOf, type Side, sidesOf } from "./plot/options.ts";
import { accessWords } from "./plot/words.ts";
import { remembered } from "./remembered.ts";

const speeds = [0.25, 1, 4, 16];
const margin = 4;
const arrayLimit = 40;

interface Track {
  /** After the steps, its plot has the buffers too. */
  figure: Figure;
  grids: Grid[];
  clock: number[];
  length: number;
  timelines: Map<number, Timeline>;
}

/** A browser would break a line between two subscripts. */
const unbroken = (text: string) => text.split(" ").map((word) => html`<span class="word">${word}</span> `);

class PlaybackView extends View {
  static override properties: PropertyDeclarations = { playing: { state: true } };

  static override styles = [
    View.styles,
    css`
      .word { white-space: nowrap; }
      .transport { display: flex; }
      input[type="range"] { flex: 1 1 140px; min-width: 0; height: 24px; }
      .place { min-width: 11ch; color: var(--muted); font-size: var(--text-s); font-variant-numeric: tabular-nums; }
      .sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)); gap: var(--space-2) var(--space-5); margin-top: var(--space-2); }
      .now { height: 2.9em; overflow: hidden; font-size: var(--text-s); }
      .now .mono { font-size: var(--text-xs); }
      .arrays { display: flex; flex-wrap: wrap; align-items: start; gap: var(--space-1) var(--space-2); margin: 0 -4px; }
      .name { display: table; margin-left: 2px; padding: 0 2px; border-radius: 3px; font-size: var(--text-xs); }
      .array svg { display: block; border-radius: 4px; cursor: crosshair; }
      .key { display: flex; flex-wrap: wrap; gap: 0 var(--space-3); margin-top: var(--space-1); color: var(--muted); font-size: var(--text-xs); }
      .key i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; vertical-align: -1px; }
      .key .read { border-radius: 50%; background: var(--lit-strong); }
      .key .written { background: var(--cat-1); }
      .key .recent { background: var(--cat-4); opacity: 0.5; }
      .key .touched { background: var(--line); }
    `,
  ];

  declare playing: boolean;
  #frame = 0;
  /** The number of moments in the longest order on show. */
  #length = 0;
  readonly #tracks = { before: remembered<Track>(), after: remembered<Track>() };
  /** A tab that is hidden has no size, and must not leave the plot half played. */
  readonly #observer = new ResizeObserver(([{ contentRect }]) => contentRect.width === 0 && this.#stop());

  protected override watched() {
    return [...super.watched(), this.session.playhead, this.session.playRequested];
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#observer.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#observer.disconnect();
    this.#stop();
  }

  protected override updated(): void {
    const { playRequested } = this.session;
    if (!playRequested.value || this.#length === 0) return;
    playRequested.value = false;
    this.#stop();
    this.#play();
  }

  get #speed(): number {
    return speeds.find((speed) => speed === this.state.view["playback.speed"]) ?? 1;
  }

  #pause(): void {
    cancelAnimationFrame(this.#frame);
    this.playing = false;
  }

  #stop(): void {
    this.#pause();
    this.session.playhead.value = undefined;
  }

  #seek(moment: number): void {
    this.#pause();
    this.session.playhead.value = clamp(moment, 0, this.#length - 1);
  }

  /** At speed 1 it runs four points a second, or faster if that would take over half a minute. */
  #play(): void {
    const { playhead } = this.session;
    let position = playhead.value === undefined || playhead.value >= this.#length - 1 ? 0 : playhead.value;
    let last: number | undefined;
    const advance = (time: number) => {
      position +=
        (Math.min(time - (last ?? time), 100) / 1000) * Math.max(4, this.#length / 30) * this.#speed;
      last = time;
      playhead.value = Math.min(Math.floor(position), this.#length - 1);
      if (position >= this.#length - 1) this.#pause();
      else this.#frame = requestAnimationFrame(advance);
    };
    this.playing = true;
    this.#frame = requestAnimationFrame(advance);
  }

  #array(figure: Figure, grid: Grid, snapshot: Snapshot) {
    const { array, name, columns, rows, cell } = grid;
    const { session, highlight } = this;
    const inLayer = (subscripts: readonly number[]) =>
      subscripts.slice(0, -2).join() === snapshot.layer.join();
    const lit = [...highlight.elements]
      .filter((key) => key.startsWith(`${array}:`))
      .map((key) => key.split(/[:,]/).slice(1).filter(Boolean).map(Number))
      .filter(inLayer);
    const targetAt = (column: number, row: number): Target => {
      const index = clamp(row, 0, rows - 1) * columns + clamp(column, 0, columns - 1);
      return { kind: "element", array, subscripts: subscriptsOf(grid, snapshot.layer, index) };
    };
    const under = (event: MouseEvent) => {
      const { x, y } = positionIn(event.currentTarget as Element, event);
      return targetAt(Math.floor((x - margin) / cell), Math.floor((y - margin) / cell));
    };
    const { target } = highlight;
    const own =
      target?.kind === "element" && target.array === array && inLayer(target.subscripts) ? target : undefined;
    const onKey = (event: KeyboardEvent) => {
      const direction = arrowKeys[event.key];
      const at = own ? cellOf(grid, own.subscripts) : 0;
      if (direction && own)
        session.hover(targetAt((at % columns) + direction.x, Math.floor(at / columns) + direction.y));
      else if (direction) session.hover(targetAt(0, 0));
      else if (event.key === "Enter" || event.key === " ") session.select(own);
      else return;
      event.preventDefault();
    };
    const layered = `${name}${snapshot.layer.map((subscript) => `[${subscript}]`).join("")}`;
    const [width, height] = [columns * cell + 2 * margin, rows * cell + 2 * margin];
    const box = grid.lower.map((low, k) => `${low} to ${grid.upper[k]}`).join(" by ");
    return html`<div class="array">
      <span class="name mono ${highlight.arrays.has(name) || own ? "lit" : ""}" ${linked(session, { kind: "array", name })}>${layered}</span>
      <svg width=${width} height=${height} viewBox="${-margin} ${-margin} ${width} ${height}" tabindex="0" role="application"
        aria-roledescription="array" aria-label="${layered}${box && `, ${box}`}. Arrow keys move between elements."
        @pointermove=${(event: MouseEvent) => session.hover(under(event))} @click=${(event: MouseEvent) => session.select(under(event))}
        @pointerleave=${() => session.hover()} @blur=${() => session.hover()} @keydown=${onKey}
        >${own ? svg`<title>${elementName(figure, [array, 0, ...own.subscripts])}</title>` : nothing}${svgShapes(
          drawArray(
            grid,
            snapshot,
            lit.map((subscripts) => cellOf(grid, subscripts)),
          ),
        )}</svg>
    </div>`;
  }

  #side(figure: Figure, heading: string, track: Track) {
    const now = this.session.playhead.value ?? -1;
    const running = pointsAt(track.clock, now);
    const words =
      running.length === 1
        ? html`<span class="mono">${unbroken(`${pointName(figure, running[0])} ${accessWords(figure, running[0])}`)}</span>`
        : html`<span class="muted">${
            running.length > 1
              ? `${counted(running.length, "point")} at once`
              : `${now < 0 ? "" : "finished in "}${counted(track.length, "time step")}`
          }</span>`;
    const memory = clamp(Math.round(track.length / 8), 2, 400);
    const { target } = this.highlight;
    const layers = (grid: Grid) => {
      const timeline = track.timelines.get(grid.array) as Timeline;
      const pointed =
        target?.kind === "point" ? layersTouched(track.figure.plot, target.index, grid.array) : [];
      return layersAt(timeline, now, pointed).map((layer) =>
        this.#array(track.figure, grid, snapshotAt(timeline, now, memory, layer)),
      );
    };
    return html`<div role="group" aria-label="${heading} arrays">
      <p class="now" aria-live=${this.playing ? "off" : "polite"}><b>${heading}</b> ${words}</p>
      <div class="arrays">${track.grids.slice(0, arrayLimit).map(layers)}</div>
    </div>`;
  }

  #elementWords(figure: Figure) {
    const { target, points } = this.highlight;
    if (target?.kind !== "element" || target.array >= figure.plot.arrays.length) return "";
    return `${elementName(figure, [target.array, 0, ...target.subscripts])} is touched by ${counted(points.size, "point")}`;
  }

  protected override render() {
    const { picture, session } = this;
    const plot = picture?.plot;
    if (!picture || !plot || plot.statement.length === 0)
      return html`<p class="empty">There are no points to play.</p>`;
    const figure = { region: picture.region, plot };
    const parallel = viewOption(this.state, "playback.parallel", false);
    const trackOf = (side: Side) =>
      this.#tracks[side]([plot, parallel], () => {
        const own = side === "after" ? withBuffers(plot) : plot;
        const touched = new Set(own.touches.flat().map(([array]) => array));
        // A buffer comes just after its array.
        const place = ({ array }: Grid) => plot.buffers?.[array - plot.arrays.length]?.array ?? array;
        const grids = gridsOf(own)
          .filter(({ array }) => touched.has(array))
          .sort((a, b) => place(a) - place(b));
        const clock = plot[side][parallel ? "front" : "time"];
        const timelines = timelinesOf(own, clock, grids);
        return { figure: { ...figure, plot: own }, grids, clock, length: extent(clock)[1] + 1, timelines };
      });
    const sides = sidesOf(picture, plotOptionsOf(this.state));
    const { grids } = trackOf(sides[sides.length - 1]);
    this.#length = Math.max(...sides.map((side) => trackOf(side).length));
    const now =
      session.playhead.value === undefined ? undefined : Math.min(session.playhead.value, this.#length - 1);
    const place = `${(now ?? -1) + 1} of ${this.#length}`;
    const heading = (side: Side) => (!hasSteps(picture) ? "Now" : side === "before" ? "Before" : "After");
    const setParallel = () => {
      this.#stop();
      session.store.setView("playback.parallel", !parallel);
    };
    return html`<div class="toolbar">
        <span class="transport">
          <button class="primary icon" aria-label=${this.playing ? "Pause" : "Play"}
            @click=${() => (this.playing ? this.#pause() : this.#play())}>${icon(this.playing ? "pause" : "play")}</button>
          ${iconButton("previous", "Step back", () => this.#seek((now ?? 0) - 1))}
          ${iconButton("next", "Step forward", () => this.#seek((now ?? -1) + 1))}
          ${iconButton("stop", "Stop playback", () => this.#stop())}
        </span>
        <input type="range" aria-label="Place in the order of execution" aria-valuetext=${place} min="0" max=${this.#length - 1}
          .value=${live(`${now ?? 0}`)} @input=${(event: Event) => this.#seek((event.target as HTMLInputElement).valueAsNumber)}>
        <span class="place">${place}</span>
        <select aria-label="Speed" @change=${(event: Event) => session.store.setView("playback.speed", Number((event.target as HTMLSelectElement).value))}>
          ${speeds.map((speed) => html`<option value=${speed} .selected=${speed === this.#speed}>${speed}×</option>`)}
        </select>
        <label><input type="checkbox" .checked=${live(parallel)} @change=${setParallel}>Parallel loops at once</label>
      </div>
      <div class="sides">${sides.map((side) => this.#side(figure, heading(side), trackOf(side)))}</div>
      ${
        grids.length === 0
          ? html`<p class="key">This program names no exact accesses, so there are no arrays to show.</p>`
          : html`<p class="key">
              <span><i class="read"></i>read now</span><span><i class="written"></i>written now</span>
              <span><i class="recent"></i>touched lately</span><span><i class="touched"></i>touched earlier</span>
              ${grids.length > arrayLimit ? html`<span>${counted(grids.length - arrayLimit, "more array")} not shown</span>` : nothing}
              <span role="status">${this.#elementWords(figure)}</span>
            </p>`
      }`;
  }
}

define("pp-playback", PlaybackView);
