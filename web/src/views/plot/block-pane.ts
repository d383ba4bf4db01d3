/** The order after the steps at real sizes: tiles in place of points. A click zooms into a tile. */

import { css, html, nothing, type PropertyDeclarations } from "lit";
import type { Blocks } from "../../../../wasm_bindings/src/index.ts";
import { viewOption } from "../../core/state.ts";
import { define, View } from "../../core/view.ts";
import { prose } from "../../ui/prose.ts";
import { Query, required } from "../../ui/query.ts";
import { capitalised, segmented } from "../../ui/segmented.ts";
import { focusRequest, sizeFields, statementSelect } from "../real-sizes.ts";
import { type BlockDrawing, blockWords, drawBlocks, levelNames } from "./drawing/draw-blocks.ts";
import { svgLabels, svgShapes } from "./drawing/render-svg.ts";
import { clamp } from "./figure.ts";
import { holds } from "./geometry/polygons.ts";
import type { Size } from "./geometry/scene.ts";
import { arrowKeys, positionIn } from "./gestures/pointer.ts";

class BlockPane extends View {
  static override properties: PropertyDeclarations = { size: { state: true }, pointed: { state: true } };

  static override styles = [
    View.styles,
    css`
      :host { display: flex; flex-direction: column; min-height: 0; }
      .toolbar { gap: var(--space-1) var(--space-2); min-height: 32px; padding: 4px var(--space-3) 0; }
      .toolbar strong { font-size: var(--text-s); font-weight: 600; }
      .segmented button { padding-inline: 7px; font-size: var(--text-xs); }
      .size input[type="number"] { width: 68px; font-family: var(--mono); }
      .surface { position: relative; flex: 1; min-height: 0; border-radius: var(--radius); outline-offset: -3px; user-select: none; -webkit-user-select: none; }
      .surface.pointing { cursor: zoom-in; }
      .surface > * { position: absolute; inset: 0; width: 100%; height: 100%; }
      text { font-family: var(--mono); }
      .words { padding: 0 var(--space-3); color: var(--muted); font-size: var(--text-xs); }
    `,
  ];

  declare size: Size | undefined;
  /** The block under the pointer, or the keyboard's. */
  declare pointed: number | undefined;
  readonly #query = new Query<Blocks>(this);
  /** The last answer stays while the next is awaited, if it is of the same region. */
  #shown: { blocks: Blocks; region: unknown } | undefined;
  #drawing: BlockDrawing | undefined;
  readonly #observer = new ResizeObserver(([{ contentRect }]) => {
    this.size = { width: contentRect.width, height: contentRect.height };
  });

  protected override watched() {
    return [this.session.store, this.session.results];
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#observer.disconnect();
    this.#tellExports(undefined);
  }

  protected override updated(): void {
    this.#observer.observe(this.renderRoot.querySelector(".surface") as Element);
    this.#tellExports(this.#shown?.blocks);
  }

  #tellExports(blocks: Blocks | undefined): void {
    const { screen } = this.session;
    if (screen.value.blocks !== blocks) screen.value = { ...screen.value, blocks };
  }

  #zoom(level: number, into?: number): void {
    const blocks = this.#shown?.blocks;
    if (!blocks) return;
    this.pointed = undefined;
    const { instance, focus } = blocks.blocks[into ?? -1] ?? { focus: true };
    const deepest = blocks.levels.length - 1;
    this.session.store.setViews([
      ["blocks.level", clamp(level, 0, deepest)],
      ["focus.statement", blocks.statement],
      ["focus.instance", (focus ? blocks.instance : instance).join()],
      // The Memory tab goes to the block that was chosen.
      ["memory.depth", blocks.levels[clamp(level - 1, 0, deepest)].depth],
    ]);
  }

  #blockAt(event: MouseEvent): number | undefined {
    const at = this.#drawing?.valuesAt(positionIn(event.currentTarget as Element, event));
    const index =
      at && this.#shown?.blocks.blocks.findIndex(({ parts }) => parts.some((part) => holds(part, at)));
    return index === -1 ? undefined : index;
  }

  #onKey(event: KeyboardEvent, { blocks, level }: Blocks): void {
    const direction = arrowKeys[event.key];
    const now = this.pointed ?? blocks.findIndex(({ focus }) => focus);
    if (direction) this.pointed = clamp(now + direction.x + direction.y, 0, blocks.length - 1);
    else if (["Enter", " ", "+", "="].includes(event.key)) this.#zoom(level + 1, now);
    else if (["Backspace", "-"].includes(event.key)) this.#zoom(level - 1);
    else return;
    event.preventDefault();
  }

  #planes({ statement, across, down = across }: Blocks) {
    const names = this.picture?.region.statements.find(({ name }) => name === statement)?.iterators ?? [];
    if (names.length < 3) return nothing;
    const choose = (event: Event) =>
      this.session.store.setView("blocks.axes", (event.target as HTMLSelectElement).value);
    return html`<select aria-label="Plane" @change=${choose}>${names.map((outer, a) =>
      names.map((inner, b) =>
        b > a
          ? html`<option value="${inner},${outer}" .selected=${a === Math.min(down, across) && b === Math.max(down, across)}>${outer} × ${inner}</option>`
          : nothing,
      ),
    )}</select>`;
  }

  protected override render() {
    const { picture, state, session } = this;
    if (!picture) return html`<div class="surface"></div>`;
    const { region } = picture;
    const request = {
      ...focusRequest(state, picture),
      level: Math.max(0, Math.trunc(viewOption(state, "blocks.level", 0))),
      axes: viewOption(state, "blocks.axes", "").split(",").filter(Boolean),
    };
    const { value, problem } = this.#query.answer(JSON.stringify(request), async (signal) => {
      const result = await session.ask("blocks", request, signal);
      return required(result, result.blocks);
    });
    if (value || problem || this.#shown?.region !== region) this.#shown = value && { blocks: value, region };
    const blocks = this.#shown?.blocks;
    const marked = this.pointed ?? blocks?.blocks.findIndex(({ focus }) => focus);
    const drawing = blocks && this.size && drawBlocks(region, blocks, this.size, marked);
    this.#drawing = drawing;
    const words = blocks ? blockWords(region, blocks) : "";
    const levels = blocks?.levels.map(({ kind }, k): [number, string] => {
      const isSmaller = k > 0 && blocks.levels[k - 1].kind === kind;
      return [k, capitalised(`${isSmaller ? "inner " : ""}${levelNames[kind]}s`)];
    });
    const zooms = blocks && this.pointed !== undefined && blocks.level + 1 < blocks.levels.length;
    const onClick = (event: MouseEvent) => {
      const index = this.#blockAt(event);
      if (blocks && index !== undefined) this.#zoom(blocks.level + 1, index);
    };
    return html`<div class="toolbar">
        <strong>After</strong>
        ${blocks && levels && segmented("Level", levels, blocks.level, (level) => this.#zoom(level))}
        ${blocks && html`${statementSelect(session.store, picture, blocks.statement)}${this.#planes(blocks)}`}
        ${sizeFields(session.store, picture, blocks?.parameters)}
      </div>
      <div class="surface ${zooms ? "pointing" : ""}" tabindex="0" role="application" aria-roledescription="plot" aria-busy=${!value && !problem}
        aria-label="After: ${words} Arrow keys move from tile to tile. Enter zooms in, and Backspace out."
        @pointermove=${(event: MouseEvent) => (this.pointed = this.#blockAt(event))} @pointerleave=${() => (this.pointed = undefined)}
        @click=${onClick} @keydown=${(event: KeyboardEvent) => blocks && this.#onKey(event, blocks)}>
        ${drawing && html`<svg aria-hidden="true">${svgShapes(drawing.shapes)}${svgLabels(drawing.labels)}</svg>`}
        ${problem && html`<p class="empty">${prose(problem)}</p>`}
      </div>
      <p class="words" aria-live="polite">${words}</p>`;
  }
}

define("pp-block-pane", BlockPane);
