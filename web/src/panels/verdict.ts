/** The engine's verdict on the steps: legal, or the pair of iterations that would swap and the repairs. */

import { css, html } from "lit";
import {
  type Diagnostic,
  type Verdict as Finding,
  type Loop,
  verdictTitle,
  verdictWords,
  type Witness,
} from "../../../wasm_bindings/src/index.ts";
import { stepDiagnostics, tones } from "../core/diagnostics.ts";
import { isCurrent, outlineOf } from "../core/results.ts";
import { define, View } from "../core/view.ts";
import { icon } from "../ui/icons.ts";
import { manualLink } from "../ui/manual.ts";
import { parts } from "../ui/parts.ts";
import { prose, valuesText } from "../ui/prose.ts";

const repairLabels: Partial<Record<Finding, string>> = {
  legal: "Repair",
  rounding: "Repair, rounding may change",
  unchecked: "Repair, not checked",
};

/** The diagnostics that stand in place of "Legal", by code, with the words that lead them. */
const caveats: Record<string, string> = {
  "rounding-may-change": "Legal up to rounding.",
  "not-checked": "Not checked.",
};

class Verdict extends View {
  static override properties = { brief: { type: Boolean } };
  static override styles = [
    View.styles,
    parts,
    css`
      [role="status"] { display: grid; grid-template-columns: minmax(0, 1fr); gap: var(--space-2); font-size: var(--text-s); }
      .headline { display: flex; gap: 6px; }
      .headline svg { margin-top: 1px; }
      .legal :is(svg, strong) { color: var(--good); }
      .bad .headline :is(svg, strong) { color: var(--bad); }
      .repair { width: 100%; justify-content: space-between; text-align: left; }
      .repair code { font-weight: 400; white-space: pre-wrap; }
      .repair span { flex: none; max-width: 45%; color: var(--accent); text-align: right; white-space: normal; }
      .loops { gap: var(--space-1); margin-top: var(--space-2); color: var(--muted); font-size: var(--text-xs); }
      .loops > span { margin-right: var(--space-1); }
      .loops button { min-height: 24px; padding: 0 7px; color: var(--text); font-size: var(--text-xs); font-weight: 400; }
      .loops button.lit { background: var(--lit); }
      .loops small { color: var(--good); font-size: inherit; }
      .loops small.unchecked { color: var(--muted); }
      .pragma { margin-top: var(--space-2); font-size: var(--text-s); }
      .pragma button { display: flex; }
      .explicit { margin-top: var(--space-2); }
    `,
  ];

  /** Says only what is wrong or in doubt. */
  declare brief: boolean;

  /** One step a line, as the switches and the buttons that move steps have them. */
  async #replaceSteps(script: string): Promise<void> {
    const { session } = this;
    const { entries } = await outlineOf(script, session.ask);
    await session.replaceSteps(entries.map(({ text }) => text).join("\n"));
  }

  #witness({ parameters, source, sink }: Witness) {
    const show = () => this.session.store.update({ parameters: { ...this.state.parameters, ...parameters } });
    const values = valuesText(parameters);
    return html`<p class="muted">
      The smallest pair that would swap: <code>${source.text}</code> and <code>${sink.text}</code>${values && `, when ${values}`}.
      ${this.picture?.plot?.witness ? "" : html`<button @click=${show}>Draw it</button>`}
    </p>`;
  }

  #problem({ severity, code, message, notes, witness, repairs = [], repairVerdicts = [] }: Diagnostic) {
    const locked = this.session.readOnly.value;
    // The buttons stand in for the last note, which names the first repair.
    const explanations = repairs.length > 0 ? notes.slice(0, -1) : notes;
    const lead = witness ? "Illegal." : caveats[code];
    return html`<div class="note ${code in caveats ? "warn" : tones[severity]}">
      <p class="headline">${icon("warning")}<span>${lead && html`<strong>${lead}</strong> `}${prose(message)}</span></p>
      ${explanations.map((note) => html`<p>${prose(note)}</p>`)}
      ${witness && this.#witness(witness)}
      ${repairs.map(
        (
          repair,
          k,
        ) => html`<button class="repair" ?disabled=${locked} @click=${() => this.#replaceSteps(repair)}>
          <code>${repair}</code><span>${locked ? verdictTitle(repairVerdicts[k]) : repairLabels[repairVerdicts[k]]}</span>
        </button>`,
      )}
      ${severity === "error" ? html`<p>${witness ? manualLink("tutorial", "Why order matters") : manualLink("steps", "All the steps")}</p>` : ""}
    </div>`;
  }

  #pragma() {
    const { session } = this;
    return html`<p class="muted pragma">These loops follow the steps of their <code>#pragma polyplay</code>. Steps written here replace those.
      ${session.readOnly.value ? "" : html`<button class="explicit" @click=${() => session.setSteps(session.script)}>Edit them here</button>`}</p>`;
  }

  #loop({ id, reference, parallel, unchecked }: Loop) {
    const target = { kind: "loop", id } as const;
    const [enter, leave] = [() => this.session.hover(target), () => this.session.hover()];
    return html`<button class=${this.highlight.loops.has(id) ? "lit" : ""} @click=${() => this.session.select(target)}
      @pointerenter=${enter} @pointerleave=${leave} @focus=${enter} @blur=${leave}
      ><span class="mono">${reference}</span>${parallel ? html`<small>parallel</small>` : unchecked ? html`<small class="unchecked">${verdictWords.unchecked}</small>` : ""}</button>`;
  }

  override render() {
    const { latest, picture, stale, failure } = this.session.results.value;
    const unanswered = failure !== undefined && !isCurrent(latest?.input, this.state);
    const problems = unanswered ? [] : stepDiagnostics(latest?.analysis);
    const fine = !this.brief && !stale && picture?.analysis.status === 0 ? picture : undefined;
    const steps = fine?.analysis.parsedSteps ?? [];
    const hasAuto = steps.some(({ chooses }) => chooses) && !this.session.readOnly.value;
    const headline =
      steps.length === 0 && !fine?.region.script
        ? html`<p class="muted">No steps, so the order is the original one.</p>`
        : fine?.region.verdict === "legal"
          ? html`<p class="headline legal">${icon("check")}<span><strong>Legal.</strong> The new order gives the same result.</span></p>`
          : "";
    return html`
      <div role="status" class=${isCurrent(latest?.input, this.state) ? "" : "dimmed"}>${fine && headline}${problems.map((problem) => this.#problem(problem))}</div>
      ${fine?.region.stepsFrom === "pragma" && fine.region.script ? this.#pragma() : ""}
      ${fine && html`<div class="toolbar loops"><span>Loops</span>${fine.region.loops.map((loop) => this.#loop(loop))}</div>`}
      ${
        fine && hasAuto
          ? html`<button class="explicit" @click=${() => this.#replaceSteps(fine.region.script)}>
              <span>Turn <code>auto</code> into steps</span></button>`
          : ""
      }`;
  }
}

define("pp-verdict", Verdict);
