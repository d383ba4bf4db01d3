/** The JSON Program that the input becomes, and a way to go on editing in that form. */

import { css, html } from "lit";
import { guard } from "lit/directives/guard.js";
import { isModelOnly, noProgram } from "../core/diagnostics.ts";
import { isCurrent, type Picture } from "../core/results.ts";
import { define, View } from "../core/view.ts";
import { tokenColours } from "../editor/languages.ts";
import { Query, required } from "../ui/query.ts";
import "../ui/copy-button.ts";
import { parts } from "../ui/parts.ts";
import { prose } from "../ui/prose.ts";
import { coloured, listing } from "./listing.ts";

/** Colouring more characters than this would be slow. */
const colouredLength = 100_000;

const omissionOf = ({ function: name }: Picture["region"]) =>
  `The JSON holds ${name ? `\`${name}\`` : "the loop nest"} alone, without comments or other functions.`;

class JsonView extends View {
  static override properties = { asking: { state: true } };
  static override styles = [
    View.styles,
    parts,
    listing,
    tokenColours,
    css`.toolbar { margin-top: -4px; font-size: var(--text-s); } .note.toolbar { margin-top: var(--space-2); } .note.toolbar > * { margin: 0; }`,
  ];

  /** Whether the JSON awaits leave to replace the program. */
  declare asking: boolean;
  readonly #program = new Query<string>(this);

  protected override watched() {
    return [this.session.store, this.session.results, this.session.readOnly];
  }

  /** The JSON holds one function and no comments, so the playground opens it beside the original. */
  #edit(program: string, { analysis, region }: Picture): void {
    const { anchor, parked, lesson, answer, ...state } = this.state;
    const place = analysis.regions.filter((each) => each.function === region.function).indexOf(region);
    const json = { source: program, form: "auto", options: { ...state.options, region: place + 1 } } as const;
    if (this.session.openBeside) {
      this.session.openBeside(
        { ...state, ...json, name: `${state.name.replace(/\.\w+$/, "") || "Untitled"} as JSON` },
        `This is a new document. ${omissionOf(region)} The original is under File › Your work, and Back returns to it.`,
      );
    } else if (this.asking) this.session.store.update({ ...json, anchor: undefined });
    this.asking = !this.session.openBeside && !this.asking;
  }

  override render() {
    if (!this.picture) return "";
    if (isModelOnly(this.picture.analysis.form)) return html`<p class="empty">${noProgram}</p>`;
    const input = { ...this.picture.input, steps: "" };
    const { value: program, problem = "" } = this.#program.answer(JSON.stringify(input), async (signal) => {
      const result = await this.session.ask("program", input, signal);
      return required(result, result.program);
    });
    if (program === undefined) return html`<p class="empty">${prose(problem)}</p>`;
    const editable = !this.session.readOnly.value && this.picture.analysis.form !== "json";
    const { picture } = this;
    const edit = () => this.#edit(program, picture);
    const outdated = !isCurrent(picture.input, this.state);
    const question = html`<div class="note warn toolbar" role="alert">
      <p>${prose(omissionOf(picture.region))} It will replace the program, which Undo brings back.</p>
      <button ?disabled=${outdated} @click=${edit}>Replace the program</button>
      <button class="quiet" @click=${() => Object.assign(this, { asking: false })}>Cancel</button>
    </div>`;
    return html`
      <div class="toolbar">
        <span class="muted spacer">The program as the engine reads it.</span>
        ${editable ? html`<button class="quiet" ?disabled=${outdated || this.asking} @click=${edit}>Edit as JSON</button>` : ""}
        <pp-copy label="Copy" .text=${program}></pp-copy>
      </div>
      ${editable && this.asking ? question : ""}
      <pre class="listing">${guard([program], () =>
        program.length > colouredLength ? program : coloured(program, "json"),
      )}</pre>`;
  }
}

define("pp-json", JsonView);
