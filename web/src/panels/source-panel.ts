/** The program: its editor, its options, and the list of what is wrong with it. */

import { css, html } from "lit";
import { live } from "lit/directives/live.js";
import type { Diagnostic } from "../../../wasm_bindings/src/index.ts";
import { functionOf } from "../core/anchor.ts";
import { isAboutOptions, sourceDiagnostics, tones } from "../core/diagnostics.ts";
import { define, View } from "../core/view.ts";
import { tokenColours } from "../editor/languages.ts";
import { SourceEditor } from "../editor/source-editor.ts";
import { icon } from "../ui/icons.ts";
import { manualLink } from "../ui/manual.ts";
import { parts, placePopover } from "../ui/parts.ts";
import { prose } from "../ui/prose.ts";
import { formTitles } from "./options-form.ts";
import { regionTitle } from "./region-title.ts";

class SourcePanel extends View {
  static override styles = [
    View.styles,
    parts,
    tokenColours,
    css`
      :host { display: flex; flex-direction: column; height: 100%; }
      .badge { color: var(--muted); }
      .bar select { min-width: 0; margin-left: var(--space-2); text-overflow: ellipsis; }
      .editor { display: flex; flex: 1 1 auto; min-height: 96px; max-height: var(--editor-height, none); }
      .problems { flex: none; max-height: 180px; overflow: auto; }
      .problems .note { margin: var(--space-2); }
      .place { min-height: 0; margin-right: 6px; padding: 0; border: 0; background: none; color: inherit; font-weight: 600; text-decoration: underline; }
    `,
  ];

  #editor: SourceEditor | undefined;

  protected override updated(): void {
    this.#editor ??= new SourceEditor(this.renderRoot.querySelector(".editor") as HTMLElement, this.session);
    this.#editor.sync();
  }

  #regions() {
    const { options, anchor } = this.state;
    const { latest } = this.session.results.value;
    const titles = latest?.analysis.regions.map(regionTitle) ?? [];
    const chosen = latest?.lost ? 0 : options.region;
    if (titles.length === 0 || (titles.length === 1 && chosen === 1)) return "";
    const missing = `${(anchor && functionOf(anchor)) || `Region ${options.region}`} (not modelled)`;
    const choose = (event: Event) =>
      this.session.chooseRegion(Number((event.target as HTMLSelectElement).value) - 1);
    return html`<select aria-label="Region" @change=${choose}>
      ${titles[chosen - 1] ? "" : html`<option disabled .selected=${live(true)}>${missing}</option>`}
      ${titles.map((title, index) => html`<option value=${index + 1} .selected=${live(index + 1 === chosen)}>${title}</option>`)}
    </select>`;
  }

  /** The first also links to the manual. */
  #problem(diagnostic: Diagnostic, isFirst: boolean) {
    const { severity, message, notes, source } = diagnostic;
    const place = isAboutOptions(diagnostic)
      ? html`<button class="place" popovertarget="options" ?disabled=${this.session.readOnly.value}>Options</button>`
      : source?.file === undefined
        ? source &&
          html`<button class="place" @click=${() => this.#editor?.reveal(source)}>Line ${source.line}</button>`
        : html`<strong>${source.file}:${source.line}</strong> `;
    return html`<div class="note ${tones[severity]}">
      <p><span class="visually-hidden">${severity}: </span>${place}${prose(message)}</p>
      ${notes.map((note) => html`<p class="muted">${prose(note)}</p>`)}
      ${isFirst ? html`<p>${severity === "error" ? manualLink("input", "What polyplay reads") : manualLink("model", "How loops are modelled")}</p>` : ""}
    </div>`;
  }

  override render() {
    const { latest } = this.session.results.value;
    const analysis = latest?.analysis;
    const problems = sourceDiagnostics(latest);
    const errorsFirst = problems.toSorted(
      (a, b) => Number(b.severity === "error") - Number(a.severity === "error"),
    );
    return html`
      <div class="bar">
        <h2>Program</h2>
        ${analysis?.form && html`<span class="badge">${formTitles[analysis.form]}</span>`}
        ${this.#regions()}
        <span class="spacer"></span>
        <button class="quiet" popovertarget="options" ?hidden=${this.session.readOnly.value}>${icon("options")}Options</button>
        <div id="options" popover data-width="340" role="group" aria-label="Options" @beforetoggle=${placePopover}>
          <pp-options .session=${this.session}></pp-options>
        </div>
      </div>
      <div class="editor"></div>
      <div class="problems" role="status" aria-label="Problems in the program" tabindex=${problems.length > 0 ? 0 : -1}
        >${errorsFirst.map((problem, index) => this.#problem(problem, index === 0))}</div>`;
  }
}

define("pp-source", SourcePanel);
