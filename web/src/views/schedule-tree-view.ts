/** The schedule tree before and after the steps. Each loop says whether it is parallel, and offers its steps. */

import { css, html, nothing, type TemplateResult } from "lit";
import {
  type Loop,
  loopWord,
  type Order,
  type Region,
  type TreeNode,
  withVerdict,
} from "../../../wasm_bindings/src/index.ts";
import type { Target } from "../core/highlights.ts";
import { category } from "../core/palette.ts";
import { define, View } from "../core/view.ts";
import { icon } from "../ui/icons.ts";
import { isSelected, linked } from "./linked.ts";
import { openLoopMenu } from "./loop-menu.ts";
import { typeset } from "./notation.ts";
import { svgShapes } from "./plot/drawing/render-svg.ts";
import { shape, traceSymbol } from "./plot/drawing/shapes.ts";
import { hasSteps } from "./plot/options.ts";

function leavesOf(nodes: TreeNode[]): string[] {
  return nodes.flatMap((node) => ("loop" in node ? leavesOf(node.children) : node.statement));
}

interface Tree {
  region: Region;
  loops: Map<number, Loop>;
  /** Statements with several leaves, each of which then shows its instances. */
  split: Set<string>;
  /** Whether steps would apply to this tree. */
  current: boolean;
}

class ScheduleTreeView extends View {
  static override styles = [
    View.styles,
    css`
      .sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr)); gap: var(--space-3) var(--space-5); }
      h3 { margin-bottom: var(--space-1); }
      ul { margin: 0; padding: 0; list-style: none; }
      ul ul { margin-left: 10px; }
      ul ul > li { position: relative; padding-left: 12px; }
      ul ul > li::before, ul ul > li::after { content: ""; position: absolute; left: 0; top: 0; border: solid var(--line-strong); border-width: 0 0 0 1px; }
      ul ul > li::before { width: 10px; height: 15px; border-bottom-width: 1px; border-bottom-left-radius: 5px; }
      ul ul > li:not(:last-child)::after { bottom: 0; }
      ul.band > li::before { border-color: var(--accent); border-width: 0 0 2px 2px; }
      .node { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 6px; min-height: 30px; padding: 2px; border-radius: var(--radius); }
      .node button { position: relative; min-height: 26px; padding: 0 6px; font: var(--text-s) var(--mono); }
      .node button.bare { min-width: 0; max-width: 100%; border-color: transparent; background: none; }
      .bare code { overflow: hidden; color: var(--muted); font-size: var(--text-xs); text-overflow: ellipsis; white-space: nowrap; }
      .node button svg { flex: none; }
      .loop svg { margin: 0 -3px; rotate: 90deg; scale: 0.75; color: var(--muted); }
      .for { color: var(--keyword); }
      .value { color: var(--muted); font-size: var(--text-xs); overflow-wrap: anywhere; }
      .badge.permutable { background: var(--accent-soft); color: var(--accent); }
      .badge.plain { color: var(--muted); }
    `,
  ];

  protected override watched() {
    return [...super.watched(), this.session.selection];
  }

  #leaf(tree: Tree, name: string, brief: string) {
    const index = tree.region.statements.findIndex((statement) => statement.name === name);
    const { text, boxed } = tree.region.statements[index] ?? {};
    const target: Target = { kind: "statement", name };
    const symbol = shape("symbol", [{ x: 6, y: 6 }], { fill: category(index) }, (pen, at) =>
      traceSymbol(pen, index, at, 4.2),
    );
    return html`<li><div class="node ${this.highlight.statements.has(name) ? "lit" : ""}" ${linked(this.session, target)}>
      <button class="bare" title=${text} aria-pressed=${isSelected(this.session, target)} @click=${() => this.session.select(target)}>
        <svg width="12" height="12" aria-hidden="true">${svgShapes([symbol])}</svg>${name} <code>${text}</code></button>
      ${boxed ? html`<span class="badge warn">boxed</span>` : nothing}
      ${tree.split.has(name) ? html`<code class="value">${typeset(brief)}</code>` : nothing}
    </div></li>`;
  }

  /** `bandLeft` counts the loops, from this one inward, that belong to a band begun further out. */
  #loop(tree: Tree, loop: Loop, children: TreeNode[], bandLeft: number): TemplateResult {
    const { session } = this;
    const target: Target = { kind: "loop", id: loop.id };
    const values = loop.formulas.map(typeset);
    const unremarkable = values.join() === loop.name;
    const startsBand = loop.permutable > Math.max(1, bandLeft);
    const left = Math.max(bandLeft, loop.permutable) - 1;
    const offers = tree.current && !session.readOnly.value;
    const name = html`<span class="for">for</span> <b>${loop.name}</b>`;
    const badge = (tone: string, text: string, title: string) =>
      html`<span class="badge ${tone}" title=${title}>${text}</span>`;
    return html`<li><div class="node ${this.highlight.loops.has(loop.id) ? "lit" : ""}" ${linked(session, target)}>
        ${
          offers
            ? html`<button class="loop" aria-haspopup="menu" title="Steps for loop ${loop.reference}"
                @click=${(event: Event) => openLoopMenu(session, [loop], event.currentTarget as HTMLElement)}><span class="visually-hidden">Steps</span> ${name}${icon("next")}</button>`
            : html`<button class="bare" aria-pressed=${isSelected(session, target)} @click=${() => session.select(target)}>${name}</button>`
        }
        ${unremarkable ? nothing : html`<code class="value">= ${values.slice(0, 4).join(" | ")}${values.length > 4 ? " | …" : ""}</code>`}
        ${loop.tile ? badge("plain", loop.oblique ? "counts tiles" : `tiles of ${tree.loops.get(loop.tile.pointLoop)?.name}, size ${loop.tile.size}`, "It counts tiles") : nothing}
        ${loop.descending ? badge("plain", "counts down", "Its variable decreases") : nothing}
        ${badge(loop.parallel ? "good" : "plain", loopWord(loop), loop.unchecked ? "Its dependences are not all known" : `It carries ${loop.parallel ? "no" : "a"} dependence`)}
        ${startsBand ? badge("permutable", `permutable band of ${loop.permutable}`, "These loops can be tiled, or put in any order") : nothing}
        ${loop.marks.map((mark) => badge("warn", `marked ${mark}`, "A step asked for this"))}
      </div>
      <ul class=${left > 0 ? "band" : ""}>${this.#nodes(tree, children, left)}</ul></li>`;
  }

  #nodes(tree: Tree, nodes: TreeNode[], bandLeft: number) {
    return nodes.map((node) => {
      if (!("loop" in node)) return this.#leaf(tree, node.statement, node.brief);
      const loop = tree.loops.get(node.loop);
      return loop && this.#loop(tree, loop, node.children, bandLeft);
    });
  }

  #tree(region: Region, order: Order, heading: string, current: boolean) {
    const leaves = leavesOf(order.tree);
    const split = new Set(leaves.filter((name, k) => leaves.indexOf(name) !== k));
    const tree = { region, loops: new Map(order.loops.map((loop) => [loop.id, loop])), split, current };
    return html`<div>${heading && html`<h3>${heading}</h3>`}
      <ul aria-label="Schedule tree ${heading}">${this.#nodes(tree, order.tree, 0)}</ul></div>`;
  }

  protected override render() {
    const { picture } = this;
    if (!picture) return nothing;
    const { region } = picture;
    return html`<div class="sides">${
      hasSteps(picture)
        ? [
            this.#tree(region, region.original, "Before", false),
            this.#tree(region, region, withVerdict("After", region.verdict), true),
          ]
        : this.#tree(region, region, "", true)
    }</div>`;
  }
}

define("pp-schedule-tree", ScheduleTreeView);
