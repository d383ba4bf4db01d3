/** The JSON Program that the input becomes, and a way to go on editing in that form. */

import { css, html } from "lit";
import { guard } from "lit/directives/guard.js";
import type { ProgramResult } from "../../../wasm_bindings/src/protocol.ts";
import { define, View } from "../core/view.ts";
import { tokenColours } from "../editor/tokens.ts";
import { Answer } from "./answer.ts";
import "./copy-button.ts";
import { coloured, listing } from "./listing.ts";
import { parts, prose } from "./parts.ts";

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

  readonly #program = new Answer<ProgramResult>(this);

  protected override watched() {
    return [this.session.results, this.session.readOnly];
  }

  protected override willUpdate(): void {
    if (!this.picture) return;
    const input = { ...this.picture.input, steps: "" };
    this.#program.follow([JSON.stringify(input)], (signal) => this.session.ask("program", input, signal));
  }

  override render() {
    const { value, failure, pending } = this.#program;
    const program = value?.program;
    if (!this.picture) return "";
    if (program === undefined) {
      return html`<p class="empty">${prose(failure ?? value?.diagnostics[0]?.message ?? "")}</p>`;
    }
    const editable = !this.session.readOnly.value && value?.form !== "json";
    const edit = () => this.session.store.update({ source: program, form: "auto" });
    return html`
      <div class="toolbar">
        <span class="muted spacer">The program as the engine reads it.</span>
        ${editable ? html`<button class="quiet" ?disabled=${pending} @click=${edit}>Edit as JSON</button>` : ""}
        <pp-copy label="Copy" .text=${pending ? "" : program}></pp-copy>
      </div>
      <pre class="listing ${pending ? "dimmed" : ""}">${guard([program], () =>
        program.length > colouredLength ? program : coloured(program, "json"),
      )}</pre>`;
  }
}

define("pp-json", JsonView);
