/** What the model takes for granted, each with its reason and the line that it comes from. */

import { css, html, nothing } from "lit";
import type { Assumption, Location } from "../../../wasm_bindings/src/index.ts";
import type { Target } from "../core/highlights.ts";
import { define, View } from "../core/view.ts";
import { prose } from "../ui/prose.ts";
import { isSelected, linked } from "./linked.ts";
import { typeset } from "./notation.ts";

/** In the order shown: what is tested comes before what is merely known. */
const kinds: Record<Assumption["kind"], { words: string; tone: string }> = {
  assumed: { words: "must hold", tone: "warn" },
  invalid: { words: "must not hold", tone: "warn" },
  overlap: { words: "no overlap", tone: "warn" },
  macro: { words: "macro", tone: "warn" },
  trusted: { words: "not tested", tone: "warn" },
  known: { words: "known", tone: "good" },
};

class AssumptionsView extends View {
  static override styles = [
    View.styles,
    css`
      .about { color: var(--muted); font-size: var(--text-s); }
      ul { margin: var(--space-1) 0 0; padding: 0; list-style: none; }
      li { display: grid; grid-template-columns: 104px minmax(0, 1fr) auto; align-items: baseline; gap: 0 var(--space-2); padding: 6px var(--space-1); border-bottom: 1px solid var(--line); font-size: var(--text-s); overflow-wrap: anywhere; }
      li .badge { justify-self: start; }
      li p { grid-column: 2 / -1; color: var(--muted); }
      button { min-height: 24px; padding-block: 0; font-size: var(--text-xs); }
      @media (max-width: 560px) {
        li { grid-template-columns: minmax(0, 1fr) auto; }
        li .badge, li p { grid-column: 1 / -1; }
      }
    `,
  ];

  protected override watched() {
    return [...super.watched(), this.session.selection];
  }

  #isLit({ file, offset }: Location): boolean {
    return (
      file === undefined &&
      this.highlight.ranges.some((range) => range.offset <= offset && offset <= range.endOffset)
    );
  }

  #item({ kind, condition, brief, reason, source }: Assumption) {
    const { words, tone } = kinds[kind];
    const target: Target | undefined = source && { kind: "range", source };
    return html`<li class=${source && this.#isLit(source) ? "lit" : ""} ${target ? linked(this.session, target) : nothing}>
      <span class="badge ${tone}">${words}</span>
      <code title=${condition}>${brief ? typeset(brief) : condition}</code>
      ${
        source && target
          ? html`<button aria-pressed=${isSelected(this.session, target)} @click=${() => this.session.select(target)}>${source.file ?? ""} line ${source.line}</button>`
          : nothing
      }
      <p>${prose(reason)}</p>
    </li>`;
  }

  protected override render() {
    const assumptions = this.picture?.region.assumptions;
    if (!assumptions) return nothing;
    if (assumptions.length === 0)
      return html`<p class="empty">Nothing is assumed: the model holds for all parameter values.</p>`;
    const has = (...wanted: Assumption["kind"][]) => assumptions.some(({ kind }) => wanted.includes(kind));
    const about = [
      has("assumed", "invalid", "overlap", "macro") &&
        "Exported code tests these at run time, and runs the original loops if one fails.",
      has("trusted") && "No test can be written for those marked “not tested”, so check them yourself.",
      has("known") && "What is known needs no test.",
    ];
    return html`<p class="about">${about.filter(Boolean).join(" ")}</p>
      <ul>${Object.keys(kinds).map((kind) => assumptions.filter((each) => each.kind === kind).map((each) => this.#item(each)))}</ul>`;
  }
}

define("pp-assumptions", AssumptionsView);
