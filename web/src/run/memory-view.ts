/** The Memory tab: what one iteration of each loop touches, beside the sizes of the cache. */

import { css, html, nothing, svg } from "lit";
import type { CacheLevel, Footprint, Memory, Region } from "../../../wasm_bindings/src/index.ts";
import { category } from "../core/palette.ts";
import { viewOption } from "../core/state.ts";
import { define, View } from "../core/view.ts";
import { prose } from "../ui/prose.ts";
import { Query, required } from "../ui/query.ts";
import { typeset } from "../views/notation.ts";
import { clamp, counted, extent } from "../views/plot/figure.ts";
import { cornersOf } from "../views/plot/geometry/polygons.ts";
import { focusRequest, sizeFields, statementSelect } from "../views/real-sizes.ts";
import { cacheOf, cacheSelect } from "./cache.ts";

/** An array's picture is at most this many pixels long, and a part of it at least this many. */
const pictureSide = 96;
const smallestMark = 3;
const listedArrays = 24;
const usualCache = "desktop";

function bytesText(bytes: number): string {
  const power = clamp(Math.floor(Math.log2(bytes) / 10), 0, 4);
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 100 ? 1 : 0))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** Undefined if one of them is not known. */
function total(footprints: Footprint[], key: "bytes" | "lineBytes"): number | undefined {
  const sum = footprints.reduce((sofar, footprint) => sofar + (footprint[key] ?? Number.NaN), 0);
  return Number.isNaN(sum) ? undefined : sum;
}

class MemoryView extends View {
  static override styles = [
    View.styles,
    css`
      :host { display: grid; grid-template-columns: minmax(0, 1fr); gap: var(--space-2); font-size: var(--text-s); }
      .size input[type="number"] { width: 84px; }
      .layout { display: flex; flex-wrap: wrap; align-items: start; gap: var(--space-3) var(--space-5); }
      table { flex: 1 1 340px; width: auto; }
      th, td { padding: 1px var(--space-2); white-space: nowrap; }
      tbody tr { cursor: pointer; }
      tbody tr:has([aria-pressed="true"]) { background: var(--accent-soft); }
      tbody button { min-height: 24px; margin-left: -4px; padding: 0 4px; border: 0; background: none; font-weight: 400; }
      .number { text-align: right; font-variant-numeric: tabular-nums; }
      .bar { width: 30%; }
      .bar svg { display: block; width: 100%; min-width: 48px; height: 24px; }
      .bar rect { fill: var(--accent); }
      .bar line { stroke: var(--text); stroke-dasharray: 2 2; }
      .arrays { display: flex; flex: 1 1 340px; flex-wrap: wrap; align-items: start; gap: var(--space-3); }
      figure { margin: 0; font-size: var(--text-xs); }
      figure code { font-size: inherit; }
      figure svg { display: block; margin: 2px 0; overflow: visible; }
      .whole { fill: var(--sunken); stroke: var(--line-strong); stroke-opacity: 0.55; }
      .about { font-size: var(--text-xs); }
      @media (max-width: 480px) { .bar { display: none; } th, td { padding-inline: 4px; } }
    `,
  ];

  readonly #query = new Query<Memory>(this);
  /** The last answer stays while the next is awaited, if it is of the same region. */
  #shown: { memory: Memory; region: Region } | undefined;

  protected override watched() {
    return [this.session.store, this.session.results];
  }

  #table(region: Region, { footprints, loops }: Memory, chosen: number, cache: CacheLevel[]) {
    const most = Math.log2(
      2 * Math.max(total(footprints[0], "lineBytes") ?? 1, ...cache.map(({ bytes }) => bytes)),
    );
    const place = (bytes: number) => `${(100 * Math.log2(Math.max(bytes, 1))) / most}%`;
    const row = (own: Footprint[], depth: number) => {
      const [bytes, lineBytes] = [total(own, "bytes"), total(own, "lineBytes")];
      const text = (value?: number) =>
        value === undefined
          ? "not known"
          : `${own.every(({ exact }) => exact) ? "" : "≤ "}${bytesText(value)}`;
      const level = cache.findIndex((each) => (lineBytes ?? Infinity) <= each.bytes);
      const name = region.loops.find(({ id }) => id === loops[depth - 1])?.name;
      return html`<tr @click=${() => this.session.store.setView("memory.depth", depth)}>
        <td><button aria-pressed=${depth === chosen}>${name ? html`one <code>${name}</code>` : "the region"}</button></td>
        <td class="number">${text(bytes)}</td><td class="number">${text(lineBytes)}</td>
        <td class="bar"><svg aria-hidden="true"><rect y="7" height="10" rx="2" width=${place(lineBytes ?? 1)} />
          ${cache.map(({ bytes }) => svg`<line x1=${place(bytes)} x2=${place(bytes)} y2="24" />`)}</svg></td>
        <td>${lineBytes === undefined ? nothing : html`<span class="badge ${level < 0 ? "warn" : "good"}">${level < 0 ? "too large" : `fits L${level + 1}`}</span>`}</td>
      </tr>`;
    };
    return html`<table aria-label="Footprints">
      <thead><tr><th>Iteration</th><th class="number">Touches</th><th class="number">In whole lines</th><th class="bar">Log scale</th>
        <th title=${cache.map(({ bytes }) => bytesText(bytes)).join(", ")}>Cache</th></tr></thead>
      <tbody>${footprints.map(row)}</tbody>
    </table>`;
  }

  /** `whole` is what the whole region touches of the same array or buffer. */
  #array(region: Region, own: Footprint, whole: Footprint) {
    const { array, buffer, elements, bytes, lower, upper, parts = [] } = own;
    const title = html`<code><b>${array}</b></code> ${buffer && html`<span class="badge">${buffer}</span>`}`;
    if (!lower || !upper || !whole.lower || !whole.upper)
      return html`<figure><figcaption>${title}</figcaption><p class="muted">has no known bound</p></figure>`;
    const on = (subscripts: number[]) => ({ x: subscripts.at(-1) ?? 0, y: subscripts.at(-2) ?? 0 });
    const [from, to] = [on(whole.lower), on(whole.upper)];
    const [columns, rows] = [to.x - from.x + 1, to.y - from.y + 1];
    const side = (length: number) => clamp((pictureSide * length) / Math.max(columns, rows), 12, pictureSide);
    const [width, height] = [side(columns), side(rows)];
    const ink = `var(--${category(region.arrays.findIndex(({ name }) => name === array))})`;
    const shapes = parts.map((part) => {
      const corners = cornersOf(part, from, to).map(({ x, y }) => [
        ((x - from.x + 0.5) * width) / columns,
        ((y - from.y + 0.5) * height) / rows,
      ]);
      const thinnest = Math.min(
        ...[0, 1].map((k) => extent(corners.map((at) => at[k]))).map(([a, b]) => b - a),
      );
      return svg`<polygon points=${corners.join(" ")} fill=${ink} stroke=${ink} stroke-linejoin="round"
        stroke-width=${Math.max(0, smallestMark - thinnest)} />`;
    });
    const box = lower.map((low, k) => `[${low === upper[k] ? low : `${low}…${upper[k]}`}]`);
    return html`<figure><figcaption>${title}</figcaption>
      <svg width=${width} height=${height} aria-hidden="true"><rect class="whole" width=${width} height=${height} />${shapes}</svg>
      <p>${own.exact ? "" : "at most "}${bytes === undefined ? counted(elements ?? 0, "element") : bytesText(bytes)}</p>
      ${box.map((range) => html`<p class="muted"><code>${typeset(range)}</code></p>`)}
    </figure>`;
  }

  #body(region: Region, memory: Memory, cache: CacheLevel[]) {
    const { footprints, loops, statement, instance } = memory;
    const isTile = (id: number) => region.loops.some((loop) => loop.id === id && loop.tile);
    const usual = Math.max(
      1,
      loops.findIndex((id) => !isTile(id)),
    );
    const depth = clamp(Math.trunc(viewOption(this.state, "memory.depth", usual)), 0, loops.length);
    const wholeOf = (own: Footprint) =>
      footprints[0].find(({ array, buffer }) => array === own.array && buffer === own.buffer) ?? own;
    const own = footprints[depth];
    return html`<div class="layout">
        ${this.#table(region, memory, depth, cache)}
        <div class="arrays" role="group" aria-label="Parts of the arrays">
          ${own.slice(0, listedArrays).map((footprint) => this.#array(region, footprint, wholeOf(footprint)))}
          ${own.length === 0 ? html`<p class="muted">It touches no array.</p>` : nothing}
          ${own.length > listedArrays ? html`<p class="muted">and ${own.length - listedArrays} more</p>` : nothing}
        </div>
      </div>
      <p class="about muted">These are the iterations that hold <code>${statement}(${instance.join(",")})</code>.
        What one iteration touches is still in the cache for the next, if it fits. Dashed lines mark the cache's
        ${cache.map(({ bytes }) => bytesText(bytes)).join(", ")}.
        ${memory.valid ? "" : "The model does not hold for these sizes."}</p>`;
  }

  protected override render() {
    const { picture, state, session } = this;
    if (!picture) return nothing;
    const { region } = picture;
    const cache = cacheOf(state, usualCache) ?? [];
    const request = { ...focusRequest(state, picture), line: cache[0]?.line };
    const { value, problem } = this.#query.answer(JSON.stringify(request), async (signal) => {
      const result = await session.ask("memory", request, signal);
      return required(result, result.memory);
    });
    if (value || problem || this.#shown?.region !== region) this.#shown = value && { memory: value, region };
    const memory = this.#shown?.memory;
    return html`<div class="toolbar">
        ${sizeFields(session.store, picture, memory?.parameters)}${cacheSelect(session.store, usualCache)}
        ${memory && statementSelect(session.store, picture, memory.statement)}
      </div>
      ${memory ? this.#body(region, memory, cache) : html`<p class="empty">${prose(problem ?? "Working…")}</p>`}`;
  }
}

define("pp-memory", MemoryView);
