/** The dependences: a table with distance and direction vectors, beside the graph of statements. */

import { css, html, nothing, svg } from "lit";
import { live } from "lit/directives/live.js";
import {
  type Dependence,
  type DependencePart,
  type Order,
  type Region,
  whyUnchecked,
} from "../../../wasm_bindings/src/index.ts";
import type { Target } from "../core/highlights.ts";
import { category } from "../core/palette.ts";
import { viewOption } from "../core/state.ts";
import { define, View } from "../core/view.ts";
import { prose } from "../ui/prose.ts";
import { Query, required } from "../ui/query.ts";
import { isSelected, linked } from "./linked.ts";
import { typeset } from "./notation.ts";
import { clamp } from "./plot/figure.ts";
import { arrowPaints } from "./plot/geometry/arrows.ts";
import { shortened } from "./plot/geometry/scene.ts";
import { hasSteps } from "./plot/options.ts";
import { alongCubic, type Edge, layOutStatements, nodeRadius } from "./structure/statement-graph.ts";

const graphLimit = 40;
const rowLimit = 300;

const meanings = {
  flow: "The sink reads what the source wrote",
  anti: "The sink overwrites what the source read",
  output: "The sink overwrites what the source wrote",
};

function vector(entries: (string | number | null)[] | undefined): string {
  const entry = (value: string | number | null) =>
    value === null || value === "*" ? "∗" : typeset(`${value}`);
  return entries?.length ? `(${entries.map(entry).join(", ")})` : "–";
}

class DependencesView extends View {
  static override styles = [
    View.styles,
    css`
      .layout { display: flex; flex-wrap: wrap; align-items: start; gap: var(--space-3) var(--space-5); }
      .listing { flex: 1 1 auto; min-width: 0; }
      .rows { overflow-x: auto; }
      .graph { position: sticky; top: 0; flex: 0 1 auto; max-width: 100%; margin: 0 auto; }
      .graph svg { display: block; max-width: 100%; height: auto; margin: auto; }
      figcaption, .foot { color: var(--muted); font-size: var(--text-xs); }
      figcaption { text-align: center; }
      .foot { justify-content: space-between; margin-top: var(--space-2); }
      th, td { padding-block: 3px; white-space: nowrap; }
      @media (max-width: 560px) { th, td { padding-inline: 4px; } }
      tbody tr { cursor: pointer; }
      td button { min-height: 24px; margin-left: -4px; padding: 0 4px; border: 0; background: none; font: var(--text-s) var(--mono); }
      .relation td { color: var(--muted); white-space: normal; cursor: auto; overflow-wrap: anywhere; }
      td { vertical-align: baseline; }
      .continued td:not([rowspan]) { border-bottom-color: transparent; }
      .accesses { font-size: var(--text-xs); }
      .along { margin-left: 6px; color: var(--muted); font-size: var(--text-xs); }
      .violated .after { color: var(--bad); }
      .sample { margin-right: 6px; vertical-align: middle; }
      .node, .edge { cursor: pointer; }
      .node { outline: none; }
      .node circle { fill: var(--surface); stroke-width: 2.5px; }
      .node.lit circle { fill: var(--lit); }
      .node:focus-visible circle { stroke: var(--accent); stroke-width: 5px; }
      .node text { fill: var(--text); font-family: var(--mono); font-weight: 600; }
      .edge { color: var(--muted); stroke-width: 1.3px; }
      .edge.lit { color: var(--lit-strong); stroke-width: 2.6px; }
      .edge.violated { color: var(--bad); }
    `,
  ];

  readonly #memoryBased = new Query<Dependence[]>(this);

  protected override watched() {
    return [...super.watched(), this.session.selection];
  }

  /** The plot has arrows for value-based dependences only, so a memory-based one links to its like among those. */
  #targetOf(region: Region, dependence: Dependence): Target {
    const alike = (other: Dependence) =>
      (["kind", "array", "source", "sink"] as const).every((key) => other[key] === dependence[key]);
    const own = region.dependences.indexOf(dependence);
    const index = own >= 0 ? own : region.dependences.findIndex(alike);
    return index >= 0 ? { kind: "dependence", index } : { kind: "array", name: dependence.array };
  }

  #isLit(target: Target, { source, sink, array }: Dependence): boolean {
    const { target: pointed, dependences, statements } = this.highlight;
    if (pointed?.kind === "array") return pointed.name === array;
    if (pointed && ["statement", "source", "line"].includes(pointed.kind))
      return statements.has(source) || statements.has(sink);
    return target.kind === "dependence" && dependences.has(target.index);
  }

  #row(region: Region, dependence: Dependence, stepped: boolean) {
    const { kind, array, source, sink, violated, relation } = dependence;
    const target = this.#targetOf(region, dependence);
    const open = isSelected(this.session, target);
    const along = ({ loops }: Order, length = 0) => {
      const shared = loops.filter(
        ({ statements }) => statements.includes(source) && statements.includes(sink),
      );
      return shared.length === length ? shared.map(({ name }) => name).join(", ") : "";
    };
    const vectors = (order: Order, tone: string, distance?: (number | null)[], direction?: string[]) =>
      html`<td class="mono ${tone}">${vector(distance)}<span class="along">${along(order, distance?.length)}</span></td>
        <td class="mono ${tone}">${vector(direction)}</td>`;
    const parts: DependencePart[] = dependence.parts ?? [{ ...dependence, accesses: [] }];
    const lead = html`<td rowspan=${parts.length}><button aria-expanded=${open}>${source} → ${sink}</button>${violated ? html` <span class="badge bad">✕ violated</span>` : nothing}</td>
      <td rowspan=${parts.length} title=${meanings[kind]}><svg class="sample" width="16" height="4" aria-hidden="true"><path d="M1 2h15" stroke="var(--muted)"
        stroke-width="1.4" stroke-linecap="round" stroke-dasharray=${arrowPaints[kind].dash?.join(" ") ?? nothing} /></svg>${kind}</td>`;
    const row = (part: DependencePart, k: number) =>
      html`<tr class="${this.#isLit(target, dependence) ? "lit" : ""} ${part.violated ? "violated" : ""} ${k + 1 < parts.length ? "continued" : ""}"
          ${linked(this.session, target)} @click=${() => this.session.select(target)}>
        ${k === 0 ? lead : nothing}
        <td class="mono">${part.accesses.length === 0 ? array : part.accesses.map((pair) => html`<div class="accesses">${typeset(pair.join(" -> "))}</div>`)}</td>
        ${vectors(region.original, "", part.distance, part.direction)}
        ${stepped ? vectors(region, "after", part.distanceAfter, part.directionAfter) : nothing}
      </tr>`;
    return html`${parts.map(row)}
      ${open ? html`<tr class="relation"><td colspan=${stepped ? 7 : 5}>${meanings[kind]}: <code>${relation}</code></td></tr>` : nothing}`;
  }

  #edge(region: Region, all: Dependence[], { dependences, kind, violated, curve }: Edge) {
    const own = dependences.map((index) => all[index]);
    const lit = own.some((dependence) => this.#isLit(this.#targetOf(region, dependence), dependence));
    const target = this.#targetOf(region, own.find((dependence) => dependence.violated) ?? own[0]);
    const [start, ...rest] = curve.map(({ x, y }) => `${x} ${y}`);
    const placed = (t: number, back: number) => {
      const [from, to] = [alongCubic(curve, t - back), alongCubic(curve, t)];
      return `translate(${to.x} ${to.y}) rotate(${(Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI})`;
    };
    return svg`<g class="edge ${lit ? "lit" : ""} ${violated ? "violated" : ""}" aria-hidden="true" fill="none" stroke="currentColor"
        stroke-linecap="round" ${linked(this.session, target)} @click=${() => this.session.select(target)}>
      <title>${kind} on ${[...new Set(own.map(({ array }) => array))].join(", ")}</title>
      <path d="M${start}C${rest.join(" ")}" stroke="transparent" stroke-width="9" />
      <path d="M${start}C${rest.join(" ")}" stroke-dasharray=${arrowPaints[kind].dash?.join(" ") ?? nothing} />
      <path d="M1 0L-7 -3.2V3.2Z" fill="currentColor" stroke="none" transform=${placed(1, 0.06)} />
      ${violated ? svg`<path d="M-3 -4L3 4M-3 4L3 -4" transform=${placed(0.5, 0.01)} />` : nothing}
    </g>`;
  }

  #graph(region: Region, dependences: Dependence[]) {
    const names = region.statements.map(({ name }) => name);
    if (names.length > graphLimit)
      return html`<p class="muted">The graph is drawn for up to ${graphLimit} statements.</p>`;
    const { nodes, edges, box } = layOutStatements(names, dependences);
    const node = ({ name, x, y }: (typeof nodes)[number], index: number) => {
      const target: Target = { kind: "statement", name };
      const onKey = (event: KeyboardEvent) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        this.session.select(target);
      };
      return svg`<g class="node ${this.highlight.statements.has(name) ? "lit" : ""}" transform="translate(${x} ${y})" role="button" tabindex="0"
          aria-pressed=${isSelected(this.session, target)} ${linked(this.session, target)}
          @click=${() => this.session.select(target)} @keydown=${onKey}>
        <title>${name}: ${region.statements[index].text}</title>
        <circle r=${nodeRadius} stroke="var(--${category(index)})" /><text text-anchor="middle" dy="0.35em" font-size=${clamp(78 / name.length, 9, 13)}>${shortened(name, 9)}</text>
      </g>`;
    };
    return html`<figure class="graph">
      <svg width=${Math.min(box.width, names.length > 10 ? 640 : 290)} viewBox="${box.x} ${box.y} ${box.width} ${box.height}">
        ${edges.map((edge) => this.#edge(region, dependences, edge))}${nodes.map(node)}
      </svg>
      <figcaption>Statement graph</figcaption>
    </figure>`;
  }

  #table(region: Region, dependences: Dependence[], stepped: boolean) {
    if (dependences.length === 0)
      return html`<p class="empty">${
        region.unchecked.length > 0
          ? `Not checked: ${whyUnchecked(region)}.`
          : "There are no dependences: every order gives the same result."
      }</p>`;
    const shown = dependences.filter((dependence, index) => index < rowLimit || dependence.violated);
    return html`<div class="rows"><table aria-label="Dependences">
        <thead><tr><th>Source → sink</th><th>Kind</th><th>Array</th><th>Distance</th><th>Direction</th>
          ${stepped ? html`<th>Distance after</th><th>Direction after</th>` : nothing}</tr></thead>
        <tbody>${shown.map((dependence) => this.#row(region, dependence, stepped))}</tbody>
      </table></div>
      ${shown.length < dependences.length ? html`<p class="muted">${dependences.length - shown.length} more are not listed.</p>` : nothing}`;
  }

  protected override render() {
    const { picture, session } = this;
    if (!picture) return nothing;
    const { region, input } = picture;
    const memory = viewOption(this.state, "dependences.memory", false);
    const { value, problem } = memory
      ? this.#memoryBased.answer(region, async (signal) => {
          const result = await session.ask("analyze", { ...input, code: false, memoryBased: true }, signal);
          return required(result, result.regions?.[(input.region ?? 1) - 1]?.memoryDependences);
        })
      : { value: region.dependences, problem: undefined };
    const unexplained = !region.legal && !memory && !region.dependences.some(({ violated }) => violated);
    return html`<div class="layout">
      <div class="listing">
        ${value ? this.#table(region, value, hasSteps(picture)) : html`<p class="empty">${prose(problem ?? "Working…")}</p>`}
        <div class="toolbar foot">
          <label title="Every pair of accesses to one element, not only those with no write between them">
            <input type="checkbox" .checked=${live(memory)} @change=${() => session.store.setView("dependences.memory", !memory)}>Memory-based</label>
          <span>${unexplained ? "The steps break none of these. Look among the memory-based ones." : "Distance is sink minus source along each shared loop; ∗ varies."}</span>
        </div>
      </div>
      ${value ? this.#graph(region, value) : nothing}
    </div>`;
  }
}

define("pp-dependences", DependencesView);
