/** The generated code: the bare nest or the whole file, each line linked to its statement or loop. */

import { css, html } from "lit";
import { guard } from "lit/directives/guard.js";
import type { CodeLine } from "../../../wasm_bindings/src/index.ts";
import { isCurrent } from "../core/results.ts";
import { viewOption } from "../core/state.ts";
import { newLines } from "../core/text-edit.ts";
import { define, View } from "../core/view.ts";
import { type Language, tokenColours } from "../editor/languages.ts";
import { Query, required } from "../ui/query.ts";
import "../ui/copy-button.ts";
import { parts } from "../ui/parts.ts";
import { prose } from "../ui/prose.ts";
import { remembered } from "../views/remembered.ts";
import { coloured, listing } from "./listing.ts";

class CodeView extends View {
  static override styles = [
    View.styles,
    parts,
    listing,
    tokenColours,
    css`
      .toolbar { margin-top: -4px; }
      .note, .assumed { margin-top: var(--space-2); }
      .assumed { color: var(--muted); font-size: var(--text-xs); }
      .listing > .changed { background: var(--good-soft); box-shadow: inset 3px 0 var(--good); }
      .listing > .changed.lit { background: var(--lit); }
      .listing:has(.changed) > div { padding-left: 8px; }
      .listing:focus-visible .cursor { box-shadow: inset 2px 0 var(--accent); }
    `,
  ];

  readonly #query = new Query<string>(this);
  readonly #key = remembered<object>();
  readonly #earlier = new Query<CodeLine[] | undefined>(this);
  /** The whole file. Its last text stays while the next is awaited. */
  #file: { text?: string; problem?: string; pending?: boolean } = {};
  /** The line that the keyboard is on. */
  #cursor = 0;

  get #whole(): boolean {
    return viewOption(this.state, "code.whole", false);
  }

  /** The nest of a JSCoP file is shown as C, as Polly shows it. */
  get #language(): Language {
    const form = this.picture?.analysis.form;
    return form === "mlir" || (form === "jscop" && this.#whole) ? form : "c";
  }

  protected override watched() {
    return [...super.watched(), this.session.chapter];
  }

  /** In a chapter of the story: the lines that its last step has added, changed or moved. */
  #changed(): Set<number> {
    const [{ code }, chapter] = [this.session.results.value, this.session.chapter.value];
    if (!chapter?.length || !code || this.#whole || !this.#current) return new Set();
    const { value } = this.#earlier.answer(code, async (signal) => {
      const request = { ...code.input, steps: chapter.previous, emit: code.emit };
      const { regions } = await this.session.ask("analyze", request, signal);
      return regions[this.state.options.region - 1]?.codeLines;
    });
    const texts = (lines: CodeLine[]) => lines.map(({ text }) => text.trim());
    return value ? newLines(texts(value), texts(code.lines)) : new Set();
  }

  protected override willUpdate(): void {
    const { code } = this.session.results.value;
    if (!this.#whole || !code || code.input !== this.picture?.input) return;
    const key = this.#key([code, this.state.parked], () => ({}));
    const { value, problem } = this.#query.answer(key, async (signal) => {
      const request = { ...this.session.withAllRegions(code.input), emit: code.emit, asFunction: true };
      const result = await this.session.ask("codegen", request, signal);
      return required(result, result.code);
    });
    this.#file = { text: value ?? this.#file.text, problem, pending: value === undefined };
  }

  /** The file holds the nest's lines in their order, so they keep their links. */
  #lines(): CodeLine[] {
    const nest = this.session.results.value.code?.lines ?? [];
    if (!this.#whole) return nest;
    let next = 0;
    return (this.#file.text?.trimEnd().split("\n") ?? []).map((text) => {
      if (nest[next]?.text.trim() !== text.trim()) return { text };
      return { ...nest[next++], text };
    });
  }

  #point(line: CodeLine | undefined): void {
    this.session.hover(line && { kind: "line", statement: line.statement, loop: line.loop });
  }

  #onKey(event: KeyboardEvent): void {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step === undefined) return;
    const lines = this.#lines();
    event.preventDefault();
    this.#cursor = Math.max(0, Math.min(lines.length - 1, this.#cursor + step));
    this.#point(lines[this.#cursor]);
    this.renderRoot.querySelector(".listing")?.children[this.#cursor]?.scrollIntoView({ block: "nearest" });
    this.requestUpdate();
  }

  #line(line: CodeLine, index: number, changed: boolean) {
    const { statements, loops } = this.highlight;
    const lit = line.statement === undefined ? loops.has(line.loop ?? -1) : statements.has(line.statement);
    return html`<div class="${lit ? "lit" : ""} ${index === this.#cursor ? "cursor" : ""} ${changed ? "changed" : ""}"
      @pointerenter=${() => this.#point(line)}>${guard([line.text, this.#language], () => coloured(line.text, this.#language))}</div>`;
  }

  #assumptions() {
    const reasons = this.picture?.region.assumptions.filter(({ kind }) => kind !== "known") ?? [];
    if (this.#whole || reasons.length === 0) return "";
    const count = reasons.length === 1 ? "an assumption" : `${reasons.length} assumptions`;
    return html`<p class="assumed">This nest rests on ${count}. The whole file tests what it needs at run time, and otherwise runs your original.</p>`;
  }

  #body(lines: CodeLine[]) {
    const { code, picture, stale } = this.session.results.value;
    if (!picture) return "";
    if (!picture.region.legal) {
      return html`<p class="empty">There is no code, because these steps would change the result.</p>`;
    }

    const problem = code?.problem?.message ?? (this.#whole ? this.#file.problem : undefined);
    if (problem) return html`<p class="note bad">${prose(problem)}</p>`;
    const changed = this.#changed();
    return html`<div class="listing ${this.#current || stale ? "" : "dimmed"}" role="group" aria-label="Generated code" tabindex="0"
        aria-busy=${!this.#current} @keydown=${this.#onKey} @pointerleave=${() => this.#point(undefined)}
        @blur=${() => this.#point(undefined)}>${lines.map((line, index) => this.#line(line, index, changed.has(index)))}</div>
      ${this.session.chapter.value?.length && changed.size === 0 && this.#earlier.value?.value && !this.#whole ? html`<p class="assumed">This step leaves the loop nest as it was${code?.emit === "c" && this.#language === "c" ? ". A mark for threads or lanes shows under OpenMP" : ""}.</p>` : ""}
      ${this.#assumptions()}`;
  }

  get #current(): boolean {
    return (
      isCurrent(this.session.results.value.code?.input, this.state) && !(this.#whole && this.#file.pending)
    );
  }

  override render() {
    const { store } = this.session;
    const lines = this.#lines();
    const openmp = viewOption(this.state, "code.openmp", false);
    const hasDirectives = !["mlir", "jscop"].includes(this.picture?.analysis.form ?? "");
    return html`
      <div class="toolbar">
        <div class="segmented" role="group" aria-label="How much code">
          <button aria-pressed=${!this.#whole} @click=${() => store.setView("code.whole", false)}>Loop nest</button>
          <button aria-pressed=${this.#whole} @click=${() => store.setView("code.whole", true)}>Whole file</button>
        </div>
        ${hasDirectives ? html`<label><input type="checkbox" .checked=${openmp} @change=${() => store.setView("code.openmp", !openmp)} />OpenMP</label>` : ""}
        <span class="spacer"></span>
        <pp-copy label="Copy" .text=${this.#current ? lines.map(({ text }) => `${text}\n`).join("") : ""}></pp-copy>
      </div>
      ${this.#body(lines)}`;
  }
}

define("pp-code", CodeView);
