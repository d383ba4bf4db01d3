/** The iteration space before and after the steps, with its toolbar and legend. */

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Target } from "../core/highlights.ts";
import type { Picture } from "../core/results.ts";
import { themeChanges, themeOf } from "../core/theme.ts";
import { define, View, type Watchable } from "../core/view.ts";
import { icon } from "../ui/icons.ts";
import { isSelected, linked } from "./linked.ts";
import { clamp, counted, extent, type Figure } from "./plot/figure.ts";
import "./plot/flat-pane.ts";
import { viewOption } from "../core/state.ts";
import { segmented } from "../ui/segmented.ts";
import { type LegendEntry, legendOf } from "./plot/drawing/legend.ts";
import { svgShapes } from "./plot/drawing/render-svg.ts";
import { type Space, slicesThrough, spacesOf } from "./plot/geometry/space.ts";
import type { Tool } from "./plot/gestures/gestures.ts";
import {
  besideBlocks,
  hasBlocks,
  hasLargeTile,
  hasSteps,
  type PlotOptions,
  plotOptionsOf,
  type Side,
  showsBlocks,
  sidesOf,
} from "./plot/options.ts";
import { pointCard, pointCardStyles } from "./plot/point-card.ts";
import { colourSelect, optionsSheet, toolButtons, toolbarStyles, toolHints } from "./plot/toolbar.ts";
import { noticeOf } from "./plot/words.ts";
import { remembered } from "./remembered.ts";

const lazyPanes = {
  "pp-block-pane": () => import("./plot/block-pane.ts"),
  "pp-solid-pane": () => import("./plot/solid-pane.ts"),
  "pp-point-table": () => import("./plot/point-table.ts"),
};

const besideColumns = "grid-template-columns:minmax(200px,35fr) minmax(300px,65fr)";

/** Shares the width between two panes by how wide their spaces are, as a skew can double one. */
function columnsFor(spaces: Space[]): string {
  const widths = spaces.map(({ facets }) => 6 + extent(facets.map(({ across }) => across.length))[1]);
  if (widths.length < 2 || spaces.some(({ facets }) => facets.length !== 1)) return "";
  const share = clamp(Math.round((20 * widths[0]) / (widths[0] + widths[1])) * 5, 35, 65);
  return `grid-template-columns:minmax(250px,${share}fr) minmax(250px,${100 - share}fr)`;
}

class PlotView extends View {
  static override properties: PropertyDeclarations = {
    tool: { state: true },
    sheetOpen: { state: true },
    room: { state: true },
    loadFailed: { state: true },
  };

  static override styles = [
    View.styles,
    toolbarStyles,
    pointCardStyles,
    css`
      :host { position: relative; display: flex; flex-direction: column; height: 100%; container-type: inline-size; }
      .panes { flex: 1; display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); grid-auto-rows: minmax(0, 1fr); min-height: 0; }
      .panes > :nth-child(2) { border-left: 1px solid var(--line); }
      .panes.stacked { grid-auto-flow: row; }
      .panes.stacked > :nth-child(2) { border-left: 0; border-top: 1px solid var(--line); }
      .empty { margin: auto; }
      .legend { display: flex; flex-wrap: wrap; align-items: center; gap: 0 var(--space-3); min-height: 32px; padding: 2px var(--space-3) 4px; color: var(--muted); font-size: var(--text-xs); }
      .legend > span, .legend button { display: inline-flex; align-items: center; gap: 5px; }
      .legend button { min-height: 24px; margin-inline: -4px; padding: 0 4px; border: 0; color: var(--text); font: var(--text-xs) var(--mono); }
      .legend button.lit { background: var(--lit); }
      .legend .hint { flex: 1 1 0; min-width: 0; overflow: hidden; text-align: right; text-overflow: ellipsis; white-space: nowrap; }
      .legend .hint.active { color: var(--accent); }
      .notice { padding: 4px var(--space-3); background: var(--warn-soft); color: var(--warn); font-size: var(--text-xs); }
      @container (max-width: 760px) {
        .legend .hint { display: none; }
        .legend .hint.active { display: block; flex-basis: 100%; text-align: left; white-space: normal; }
      }
    `,
  ];

  declare tool: Tool;
  declare sheetOpen: boolean;
  /** How two panes fit: side by side, one above the other, or one at a time. */
  declare room: "wide" | "tall" | "small";
  declare loadFailed: boolean;

  readonly #spaces = remembered<Space[]>();
  /** The spaces as last drawn, and the playhead and the selection that their slices have followed. */
  #drawn: Space[] = [];
  #followed: { now?: number; selection?: Target } = {};
  readonly #legend = remembered<LegendEntry[]>();
  readonly #observer = new ResizeObserver(([{ contentRect }]) => {
    this.room = contentRect.width >= 560 ? "wide" : contentRect.height >= 660 ? "tall" : "small";
    const { screen } = this.session;
    screen.value = { ...screen.value, narrow: this.room === "small" };
  });

  constructor() {
    super();
    this.tool = "explore";
    this.sheetOpen = false;
    this.room = "wide";
  }

  protected override watched(): Watchable[] {
    return [...super.watched(), this.session.selection, this.session.playhead, themeChanges];
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#observer.observe(this);
    addEventListener("pointerdown", this.#closeSheetOutside);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#observer.disconnect();
    removeEventListener("pointerdown", this.#closeSheetOutside);
  }

  readonly #closeSheetOutside = (event: Event) => {
    const inside = (target: EventTarget) => target instanceof Element && target.matches(".sheet, .opener");
    if (!event.composedPath().some(inside)) this.sheetOpen = false;
  };

  #closeSheetOnEscape(event: KeyboardEvent): void {
    if (event.key !== "Escape" || !this.sheetOpen) return;
    this.sheetOpen = false;
    this.renderRoot.querySelector<HTMLElement>(".opener")?.focus();
  }

  /** Moves each order's slices to a point that has just been selected, or has just begun to run. */
  protected override willUpdate(): void {
    const [now, selection] = [this.session.playhead.value, this.session.selection.value];
    const selected = selection !== this.#followed.selection && selection?.kind === "point";
    const runs = now !== this.#followed.now && !viewOption(this.state, "playback.parallel", false);
    this.#followed = { now, selection };
    const through = (space: Space) => {
      const { plot } = space.figure;
      const point = selected ? selection.index : runs ? plot[space.side].time.indexOf(now ?? -1) : -1;
      return plot === this.picture?.plot ? slicesThrough(space, point) : [];
    };
    this.session.store.setViews(this.#drawn.flatMap(through));
  }

  /** Playback and the tools work on points. */
  get #inBlocks(): boolean {
    const { picture, session, state } = this;
    const needsPoints =
      session.playhead.value !== undefined || this.tool !== "explore" || state.view["plot.show"] === "before";
    return (
      picture !== undefined &&
      !needsPoints &&
      !viewOption(state, "plot.text", false) &&
      showsBlocks(picture, state)
    );
  }

  #switchScale(): void {
    const scale = this.#inBlocks ? "points" : "tiles";
    if (scale === "tiles") {
      this.tool = "explore";
      this.session.playhead.value = undefined;
    }
    this.session.store.setView("plot.scale", scale);
  }

  #goTo(point: number): void {
    this.session.hover();
    this.session.select({ kind: "point", index: point });
  }

  #toolbar(picture: Picture, options: PlotOptions, shown: Space[], tools: Tool[]) {
    const { store } = this.session;
    const depth = Math.max(
      0,
      ...shown.flatMap(({ facets }) => facets.map(({ group }) => group.dimensions.length)),
    );
    const shows: [string, string][] = [
      ["before", "Before"],
      ["both", "Both"],
      ["after", "After"],
    ];
    const offered = shows.filter(([choice]) => choice !== "both" || this.room !== "small");
    const show = shown.length > 1 ? "both" : shown[0].side;
    const scalable = hasBlocks(picture) && show !== "before" && !options.text;
    const scaleBox = html`<label><input type="checkbox" .checked=${this.#inBlocks} @change=${this.#switchScale}>Tiles at real sizes</label>`;
    return html`<div class="toolbar" @keydown=${this.#closeSheetOnEscape}>
      ${tools.length > 1 ? toolButtons(tools, tools.includes(this.tool) ? this.tool : "explore", (tool) => this.#take(tool)) : nothing}
      <span class="gap"></span>
      ${hasSteps(picture) ? segmented("Orders shown", offered, show, (choice) => store.setView("plot.show", choice)) : nothing}
      ${scalable && (this.#inBlocks || hasLargeTile(picture)) ? html`<button aria-pressed=${this.#inBlocks} title="Draws tiles in place of points" @click=${this.#switchScale}>Real sizes</button>` : nothing}
      ${
        depth > 2 && !(this.#inBlocks && shown.length === 1)
          ? segmented(
              "Dimensions",
              [
                [2, "2D"],
                [3, "3D"],
              ],
              options.dimensions,
              (count) => store.setView("plot.dimensions", count),
            )
          : nothing
      }
      ${colourSelect(store, options, "wide-only")}
      <button class="quiet icon opener" title="Plot options" aria-label="Plot options" aria-expanded=${this.sheetOpen}
        @click=${() => (this.sheetOpen = !this.sheetOpen)}>${icon("options")}</button>
      ${this.sheetOpen ? html`<div class="sheet" role="group" aria-label="Plot options">${scalable ? scaleBox : nothing}${optionsSheet(store, options, shown)}</div>` : nothing}
    </div>`;
  }

  /** A tool works on the order after the steps, and the keys go there at once. */
  async #take(tool: Tool): Promise<void> {
    this.tool = tool;
    if (tool === "explore") return;
    if (this.state.view["plot.show"] === "before") this.session.store.setView("plot.show", "both");
    await this.updateComplete;
    const pane = this.renderRoot.querySelector("pp-flat-pane:last-of-type");
    pane?.shadowRoot?.querySelector<HTMLElement>(".surface")?.focus({ preventScroll: true });
  }

  #legendEntry({ lead, text, statement, width, sample }: LegendEntry) {
    const picture = html`<svg width=${width} height="14" aria-hidden="true">${svgShapes(sample({ x: 0, y: 7 }))}</svg>`;
    if (statement === undefined) return html`<span>${lead}${picture}${text}</span>`;
    const target = { kind: "statement", name: text } as const;
    return html`<button class=${this.highlight.statements.has(text) ? "lit" : ""} ${linked(this.session, target)}
      title=${this.picture?.region.statements[statement].text ?? ""} aria-pressed=${isSelected(this.session, target)}
      @click=${() => this.session.select(target)}>${picture}${text}</button>`;
  }

  /** Undefined once the element is defined, and until then what stands in for it. */
  #awaiting(tag: keyof typeof lazyPanes) {
    if (customElements.get(tag)) return undefined;
    if (this.loadFailed) {
      return html`<p class="empty">This view could not be downloaded. Check the connection, then reload the page.</p>`;
    }
    lazyPanes[tag]().then(
      () => this.requestUpdate(),
      () => (this.loadFailed = true),
    );
    return html`<p class="empty">Loading…</p>`;
  }

  #panes(shown: Space[], original: Space | undefined, options: PlotOptions, solid: boolean, tool: Tool) {
    const { session } = this;
    if (shown[0].facets.length === 0) {
      return html`<p class="empty">No statement runs for these parameter values.</p>`;
    }
    if (options.text) {
      return this.#awaiting("pp-point-table") ?? html`<pp-point-table .session=${session}></pp-point-table>`;
    }
    const pane = (space: Space) => {
      const heading = !original ? "Iteration space" : space.side === "before" ? "Before" : "After";
      if (space.side === "after" && this.#inBlocks)
        return (
          this.#awaiting("pp-block-pane") ??
          html`<pp-block-pane data-side="after" .session=${session}></pp-block-pane>`
        );
      return solid
        ? html`<pp-solid-pane data-side=${space.side} .session=${session} .space=${space} .original=${original}
            .options=${options} .heading=${heading}></pp-solid-pane>`
        : html`<pp-flat-pane data-side=${space.side} .session=${session} .space=${space}
            .original=${original} .peer=${this.#inBlocks ? undefined : shown.find((other) => other !== space)} .options=${options}
            .heading=${heading} .tool=${original && space.side === "before" ? "explore" : tool}></pp-flat-pane>`;
    };
    // The last pane is always the same element, so it morphs when steps arrive, and keeps the focus.
    return (solid && this.#awaiting("pp-solid-pane")) || repeat(shown, (_, k) => shown.length - k, pane);
  }

  protected override render() {
    const { picture, session } = this;
    if (!picture?.plot) return html`<p class="empty">${picture?.plotProblem ?? ""}</p>`;
    const { region, plot } = picture;
    const figure: Figure = { region, plot };
    const inBlocks = this.#inBlocks;
    const options = inBlocks ? besideBlocks(this.state) : plotOptionsOf(this.state, region);
    const stepped = hasSteps(picture);
    const all: Side[] = stepped ? ["before", "after"] : ["before"];
    const placing = JSON.stringify([stepped, options.dimensions, options.axes, [...options.slices]]);
    const spaces = this.#spaces([plot, placing], () => spacesOf(figure, all, options));
    this.#drawn = spaces;
    const sides = sidesOf(picture, options, this.room === "small");
    const shown = spaces.filter(({ side }) => sides.includes(side));

    const solid = shown.some(({ facets }) => facets.some((facet) => facet.deep));
    const skewable = spaces[spaces.length - 1].facets.some((facet) => facet.down.dimension);
    const tools: Tool[] = ["explore", ...(skewable ? (["skew"] as const) : []), "shift", "tile"];
    const usable = session.readOnly.value || solid || options.text ? [] : tools;
    const tool = usable.includes(this.tool) ? this.tool : "explore";
    const theme = themeOf(this);
    const legend = this.#legend([plot, theme, JSON.stringify([sides, options])], () =>
      legendOf(figure, sides, options, theme),
    );
    const onlyBlocks = inBlocks && shown.length === 1;
    const hint = inBlocks
      ? "Click a tile to zoom into it."
      : solid
        ? "Drag to turn. Click a point to see its dependences."
        : usable.length > 0
          ? toolHints[tool]
          : "";
    const notice = noticeOf(figure);
    const selection = session.selection.value;
    return html`${this.#toolbar(picture, options, shown, usable)}
      ${notice ? html`<p class="notice" role="status">${notice}</p>` : nothing}
      <div class="panes ${this.room === "tall" ? "stacked" : ""}" .style=${this.room === "wide" && !solid && !options.text ? (inBlocks && !onlyBlocks ? besideColumns : columnsFor(shown)) : ""}>
        ${this.#panes(shown, stepped ? spaces[0] : undefined, options, solid, tool)}
      </div>
      <div class="legend" role="group" aria-label="Legend">
        ${onlyBlocks ? nothing : html`${legend.map((entry) => this.#legendEntry(entry))}<span>${counted(plot.statement.length, "point")}</span>`}
        <p class="hint ${tool === "explore" && !onlyBlocks ? "" : "active"}" title=${hint}>${hint}</p>
      </div>
      ${selection?.kind === "point" ? pointCard(session, figure, selection.index, stepped, (point) => this.#goTo(point)) : nothing}`;
  }
}

define("pp-plot", PlotView);
