/** The script: its editor, the buttons that act on the step at the cursor, and the verdict. */

import { css, html } from "lit";
import type { StepDescription, StepsResult } from "../../../wasm_bindings/src/index.ts";
import { define, View } from "../core/view.ts";
import { tokenColours } from "../editor/languages.ts";
import { StepsEditor } from "../editor/steps-editor.ts";
import { suggestedSteps } from "../editor/suggestions.ts";
import { icon, iconButton } from "../ui/icons.ts";
import { closeOnChoice, parts, placePopover } from "../ui/parts.ts";
import { Query } from "../ui/query.ts";
import "./other-steps.ts";
import "./verdict.ts";

class StepsPanel extends View {
  static override styles = [
    View.styles,
    parts,
    tokenColours,
    css`
      :host { display: flex; flex-direction: column; height: 100%; }
      .editor { display: flex; flex: none; min-height: 72px; max-height: 176px; }
      pp-verdict { flex: none; padding: 10px var(--space-3) var(--space-3); border-top: 1px solid var(--line); }
      .cm-gutter.switches { width: 38px; }
      .switch { padding-left: var(--space-3); cursor: pointer; }
      .switch svg { vertical-align: -1px; }
      .menu button { flex-direction: column; align-items: start; gap: 0; }
      .menu .muted { font-size: var(--text-xs); }
    `,
  ];

  #editor: StepsEditor | undefined;
  readonly #listing = new Query<StepsResult>(this);
  #table: StepDescription[] = [];

  /** Asks for the engine's table of steps after an analysis, and again after the next until it has come. */
  #loadTable(): void {
    const { latest } = this.session.results.value;
    if (!latest || this.#table.length > 0) return;
    this.#table =
      this.#listing.answer(latest, (signal) => this.session.ask("steps", {}, signal)).value?.steps ?? [];
  }

  protected override updated(): void {
    this.#editor ??= new StepsEditor(this.renderRoot.querySelector(".editor") as HTMLElement, this.session);
    this.#editor.table = this.#table;
    this.#editor.sync();
  }

  #tools() {
    const none = this.state.steps.trim() === "";
    return html`
      ${iconButton("up", "Move the step up", () => this.#editor?.move(-1), none)}
      ${iconButton("down", "Move the step down", () => this.#editor?.move(1), none)}
      ${iconButton("power", "Switch the step off or on", () => this.#editor?.toggle(), none)}
      <button class="quiet" popovertarget="add">${icon("plus")}Add a step</button>
      <div id="add" class="menu" popover data-width="360" role="group" aria-label="Steps to add"
        @beforetoggle=${placePopover} @click=${closeOnChoice}>
        ${suggestedSteps(this.picture?.region, this.#table).map(
          ({ step, meaning }) => html`<button @click=${() => this.session.addStep(step)}>
            <code>${step}</code><span class="muted">${meaning}</span>
          </button>`,
        )}
      </div>`;
  }

  override render() {
    this.#loadTable();
    return html`
      <div class="bar"><h2>Steps</h2><span class="spacer"></span>${this.session.readOnly.value ? "" : this.#tools()}</div>
      <div class="editor"></div>
      <pp-verdict .session=${this.session}></pp-verdict>
      <pp-other-steps .session=${this.session}></pp-other-steps>`;
  }
}

define("pp-steps", StepsPanel);
