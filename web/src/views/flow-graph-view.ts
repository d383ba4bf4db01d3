/** The control-flow graph with each block's domain and invalid domain, pass by pass as the engine builds them. */

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { live } from "lit/directives/live.js";
import type { FlowGraph, Location } from "../../../wasm_bindings/src/index.ts";
import { define, View } from "../core/view.ts";
import { iconButton } from "../ui/icons.ts";
import { prose } from "../ui/prose.ts";
import { Query, required } from "../ui/query.ts";
import { linked } from "./linked.ts";
import { typeset } from "./notation.ts";
import { clamp, counted, extent } from "./plot/figure.ts";
import { type Jump, jumpsOf, setsAfter } from "./structure/flow-layout.ts";

const blockLimit = 400;
/** The pixels between lanes, and the most that all the lanes of one side may take. */
const laneWidth = 10;
const gutterLimit = 70;

class FlowGraphView extends View {
  static override properties: PropertyDeclarations = { pass: { state: true } };

  static override styles = [
    View.styles,
    css`
      :host { container-type: inline-size; }
      .passes { position: sticky; top: -12px; z-index: 2; margin: -12px 0 var(--space-2); padding: var(--space-2) 0; border-bottom: 1px solid var(--line); background: var(--surface); }
      .passes .toolbar { flex-wrap: nowrap; gap: var(--space-1); }
      .passes select { min-width: 0; }
      .passes .count { margin-left: var(--space-2); color: var(--muted); font-size: var(--text-xs); white-space: nowrap; }
      .passes p { margin-top: 4px; color: var(--muted); font-size: var(--text-s); }
      .graph { display: grid; grid-template-columns: auto minmax(0, 2fr) auto minmax(0, 3fr); }
      .block { grid-column: 2; display: flex; flex-direction: column; min-width: 0; }
      .box { flex: 1; min-height: 34px; padding: 3px var(--space-2); border: 1px solid var(--line-strong); border-radius: var(--radius); overflow-wrap: anywhere; }
      .box.boxed { border-style: dashed; border-color: var(--warn); }
      .box.error { border: 3px double var(--bad); }
      .box b { font: 600 var(--text-xs) var(--mono); }
      .box pre { margin: 0; color: var(--muted); font-size: var(--text-xs); white-space: pre-wrap; }
      .depth { float: right; color: var(--muted); font-size: 11px; line-height: 20px; }
      .fall, .jump { position: relative; border: 0 solid var(--line-strong); color: var(--muted); font-size: 11px; }
      .fall { height: 20px; margin-left: 24px; padding-left: 8px; line-height: 18px; }
      .fall.taken { border-left-width: 1.5px; }
      .fall.taken::after, .jump::after { content: ""; position: absolute; border: 4px solid transparent; }
      .fall.taken::after { left: -4.7px; bottom: -4px; border-top: 7px solid var(--line-strong); }
      .jump { grid-column: 3; border-width: 1.5px 1.5px 1.5px 0; border-radius: 0 7px 7px 0; margin: 24px 0 -11px; }
      .jump::after { left: -4px; bottom: -4.7px; border-right: 7px solid var(--line-strong); }
      .jump.back { grid-column: 1; justify-self: end; margin: 10px 0 -25px; border-color: var(--accent); border-width: 1.5px 0 1.5px 1.5px; border-radius: 7px 0 0 7px; }
      .jump.back::after { inset: -4.7px -4px auto auto; border-right: 4px solid transparent; border-left: 7px solid var(--accent); }
      .jump.self { height: 16px; }
      .exits { color: var(--muted); font-size: 11px; }
      .sets { margin: 0; font-size: var(--text-xs); overflow-wrap: anywhere; }
      .sets div { display: flex; gap: var(--space-2); }
      .sets dt { flex: 0 0 46px; color: var(--muted); }
      .sets dd { margin: 0; font-family: var(--mono); font-variant-ligatures: none; }
      .sets .invalid dd { color: var(--warn); }
      .sets.changed { box-shadow: inset 3px 0 var(--accent); background: var(--accent-soft); }
      .graph > .sets { grid-column: 4; align-self: start; margin: 0 0 4px var(--space-3); padding: 4px var(--space-2) 4px 10px; border-radius: var(--radius); }
      .box .sets { display: none; margin: 2px -4px; padding: 2px 4px 2px 8px; border-radius: 4px; }
      @container (max-width: 560px) {
        .graph { grid-template-columns: auto minmax(0, 1fr) auto; }
        .graph > .sets { display: none; }
        .box .sets { display: block; }
      }
    `,
  ];

  /** Undefined for the last. */
  declare pass: number | undefined;
  readonly #graph = new Query<FlowGraph>(this);

  /** A block is lit by a range that starts in it, or that it starts with. */
  #isLit(source: Location | undefined): boolean {
    return (
      source !== undefined &&
      source.file === undefined &&
      this.highlight.ranges.some(({ offset }) => source.offset <= offset && offset < source.endOffset)
    );
  }

  #block(graph: FlowGraph, index: number, sets: ReturnType<typeof setsAfter>, stepping: boolean) {
    const { name, text, successors, loopDepth, boxed, error, source } = graph.blocks[index];
    const own = sets.get(index);
    const invalid = own && typeset(own.briefInvalid);
    const list = own
      ? html`<dl class="sets ${own.changed && stepping ? "changed" : ""}" .style=${`grid-row:${index + 1}`}>
          <div><dt>domain</dt><dd title=${own.domain}>${typeset(own.briefDomain)}</dd></div>
          ${invalid === "never" ? nothing : html`<div class="invalid"><dt>invalid</dt><dd title=${own.invalid}>${invalid}</dd></div>`}
        </dl>`
      : nothing;
    const falls = successors.filter(({ block }) => block === index + 1);
    const exits = successors
      .filter(({ block }) => block !== index + 1)
      .map(({ block, label }) =>
        `${label} ${block <= index ? "↑" : "→"} ${graph.blocks[block]?.name}`.trim(),
      );
    const lines = text.trimEnd().split("\n");
    return html`<div class="block" .style=${`grid-row:${index + 1}`}>
        <div class="box ${boxed ? "boxed" : ""} ${error ? "error" : ""} ${this.#isLit(source) ? "lit" : ""}" role="group" aria-label="Block ${name}"
          tabindex=${source ? 0 : nothing} ${source ? linked(this.session, { kind: "range", source }) : nothing}>
          ${loopDepth > 0 ? html`<span class="depth">loop depth ${loopDepth}</span>` : nothing}
          <b>${name}</b>
          ${boxed ? html`<span class="badge warn" title="Part of a non-affine sub-region, modelled as one statement">boxed</span>` : nothing}
          ${error ? html`<span class="badge bad" title="Assumed never to run">error block</span>` : nothing}
          ${text ? html`<pre title=${text}>${lines.slice(0, 6).join("\n")}${lines.length > 6 ? `\n… ${counted(lines.length - 6, "more line")}` : ""}</pre>` : nothing}
          ${exits.length > 0 ? html`<p class="exits">${exits.join(" · ")}</p>` : nothing}
          ${list}
        </div>
        <div class="fall ${falls.length > 0 ? "taken" : ""}">${falls.map(({ label }) => label).join(", ")}${
          falls.length > 0 ? html`<span class="visually-hidden"> to the next block</span>` : nothing
        }</div>
      </div>${list}`;
  }

  #jumps(jumps: Jump[]) {
    const pitch = Math.min(laneWidth, gutterLimit / (extent(jumps.map(({ lane }) => lane))[1] + 1));
    return jumps.map(({ from, to, back, lane }) => {
      const [first, last] = [Math.min(from, to) + 1, Math.max(from, to) + 1];
      const place = `grid-row:${first}/${Math.max(last, first + 1)};width:${16 + lane * pitch}px`;
      return html`<div class="jump ${back ? "back" : ""} ${from === to ? "self" : ""}" .style=${place}></div>`;
    });
  }

  protected override render() {
    const { picture, session } = this;
    if (!picture) return nothing;
    const { input } = picture;
    const program = { ...input, steps: "" };
    const { value: graph, problem } = this.#graph.answer(JSON.stringify(program), async (signal) => {
      const result = await session.ask("flowGraph", program, signal);
      return result.status === 0 && !result.graph
        ? { blocks: [], passes: [] }
        : required(result, result.graph);
    });
    if (!graph) return html`<p class="empty">${prose(problem ?? "Working…")}</p>`;
    if (graph.blocks.length === 0)
      return html`<p class="empty">This program gives its domains directly, so it has no control flow.</p>`;
    const last = graph.passes.length - 1;
    const pass = clamp(this.pass ?? last, 0, last);
    const sets = setsAfter(graph, pass);
    const shown = Math.min(graph.blocks.length, blockLimit);
    const go = (to: number) => {
      this.pass = (to + last + 1) % (last + 1);
    };
    return html`<div class="passes" ?hidden=${last < 0}>
        <div class="toolbar">
          ${iconButton("previous", "Previous pass", () => go(pass - 1))}
          <select aria-label="Pass" @change=${(event: Event) => go((event.target as HTMLSelectElement).selectedIndex)}>
            ${graph.passes.map(({ name }, k) => html`<option .selected=${live(k === pass)}>${k + 1}. ${name}</option>`)}
          </select>
          ${iconButton("next", "Next pass", () => go(pass + 1))}
          <span class="count">${this.pass === undefined ? "" : `changed ${counted(graph.passes[pass]?.updates.length ?? 0, "block")}`}</span>
        </div>
        <p role="status">${this.pass === undefined ? "The finished domains. Step through the passes to see how they are built." : prose(graph.passes[pass]?.explanation ?? "")}</p>
      </div>
      <div class="graph">
        ${graph.blocks.slice(0, shown).map((_, index) => this.#block(graph, index, sets, this.pass !== undefined))}
        ${this.#jumps(jumpsOf({ ...graph, blocks: graph.blocks.slice(0, shown) }).filter(({ to }) => to < shown))}
      </div>
      ${shown < graph.blocks.length ? html`<p class="muted">${counted(graph.blocks.length - shown, "more block")} not shown.</p>` : nothing}`;
  }
}

define("pp-flow-graph", FlowGraphView);
