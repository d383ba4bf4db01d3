/** The script: its editor, the buttons that act on the step at the cursor, and the verdict. */

import { css, html } from "lit";
import type { Offer } from "../../../wasm_bindings/src/index.ts";
import { define, View } from "../core/view.ts";
import { tokenColours } from "../editor/languages.ts";
import { StepsEditor } from "../editor/steps-editor.ts";
import { icon, iconButton } from "../ui/icons.ts";
import { closeOnChoice, parts, placePopover } from "../ui/parts.ts";
import { prose } from "../ui/prose.ts";
import { Query, required } from "../ui/query.ts";
import "./other-steps.ts";
import "./story.ts";
import "./verdict.ts";

class StepsPanel extends View {
  static override properties = { adding: { state: true } };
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
      .menu button { flex-wrap: wrap; gap: 0 var(--space-2); }
      .menu .muted { flex-basis: 100%; font-size: var(--text-xs); }
      .menu p { padding: var(--space-2); }
    `,
  ];

  /** Whether the menu of steps is open. The engine is asked for them only then. */
  declare adding: boolean;
  #editor: StepsEditor | undefined;
  readonly #suggestions = new Query<Offer[]>(this);

  protected override updated(): void {
    this.#editor ??= new StepsEditor(this.renderRoot.querySelector(".editor") as HTMLElement, this.session);
    this.#editor.sync();
  }

  #menu() {
    const { picture, session } = this;
    if (!picture) return html`<p class="muted">There are no loops to transform yet.</p>`;
    const { value, problem } = this.#suggestions.answer(picture.input, async (signal) => {
      const steps = picture.analysis.status === 2 ? "" : picture.input.steps;
      const result = await session.ask("suggestions", { ...picture.input, steps }, signal);
      return required(result, result.status === 0 ? result.offers : undefined);
    });
    const item = ({
      step,
      summary,
      legal,
      reason,
    }: Offer) => html`<button @click=${() => session.addStep(step)}>
      <code>${step}</code>${legal ? "" : html`<span class="badge bad" title=${reason}>illegal</span>`}
      <span class="muted">${summary}</span>
    </button>`;
    return value?.map(item) ?? html`<p class="muted">${prose(problem ?? "Checking each step…")}</p>`;
  }

  #tools() {
    const onToggle = (event: ToggleEvent) => {
      placePopover(event);
      this.adding = event.newState === "open";
    };
    const none = this.state.steps.trim() === "";
    return html`
      ${iconButton("up", "Move the step up", () => this.#editor?.move(-1), none)}
      ${iconButton("down", "Move the step down", () => this.#editor?.move(1), none)}
      ${iconButton("power", "Switch the step off or on", () => this.#editor?.toggle(), none)}
      <button class="quiet" popovertarget="add">${icon("plus")}Add a step</button>
      <div id="add" class="menu" popover data-width="360" role="group" aria-label="Steps to add"
        @beforetoggle=${onToggle} @click=${closeOnChoice}>${this.adding ? this.#menu() : ""}</div>`;
  }

  override render() {
    return html`
      <div class="bar"><h2>Steps</h2><span class="spacer"></span>${this.session.readOnly.value ? "" : this.#tools()}</div>
      <div class="editor"></div>
      <pp-verdict .session=${this.session}></pp-verdict>
      <pp-story .session=${this.session}></pp-story>
      <pp-other-steps .session=${this.session}></pp-other-steps>`;
  }
}

define("pp-steps", StepsPanel);
