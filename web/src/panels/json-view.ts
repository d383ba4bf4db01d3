/** The JSON Program that the input becomes, and a way to go on editing in that form. */

import { css, html } from "lit";
import { guard } from "lit/directives/guard.js";
import { noProgram } from "../core/diagnostics.ts";
import { define, View } from "../core/view.ts";
import { tokenColours } from "../editor/tokens.ts";
import { Query, required } from "../ui/query.ts";
import "../ui/copy-button.ts";
import { parts } from "../ui/parts.ts";
import { prose } from "../ui/prose.ts";
import { coloured, listing } from "./listing.ts";

/** Colouring more characters than this would be slow. */
const colouredLength = 100_000;

class JsonView extends View {
  static override styles = [
    View.styles,
    parts,
    listing,
    tokenColours,
    css`.toolbar { margin-top: -4px; font-size: var(--text-s); }`,
  ];

  readonly #program = new Query<string>(this);

  protected override watched() {
    return [this.session.results, this.session.readOnly];
  }

  override render() {
    if (!this.picture) return "";
    if (this.picture.analysis.form === "isl") return html`<p class="empty">${noProgram}</p>`;
    const input = { ...this.picture.input, steps: "" };
    const { value: program, problem = "" } = this.#program.answer(JSON.stringify(input), async (signal) => {
      const result = await this.session.ask("program", input, signal);
      return required(result, result.program);
    });
    if (program === undefined) return html`<p class="empty">${prose(problem)}</p>`;
    const editable = !this.session.readOnly.value && this.picture.analysis.form !== "json";
    const edit = () => this.session.store.update({ source: program, form: "auto" });
    return html`
      <div class="toolbar">
        <span class="muted spacer">The program as the engine reads it.</span>
        ${editable ? html`<button class="quiet" @click=${edit}>Edit as JSON</button>` : ""}
        <pp-copy label="Copy" .text=${program}></pp-copy>
      </div>
      <pre class="listing">${guard([program], () =>
        program.length > colouredLength ? program : coloured(program, "json"),
      )}</pre>`;
  }
}

define("pp-json", JsonView);
