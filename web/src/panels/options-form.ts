/** How the program is read: its form, and the command line's flags. */

import { css, html } from "lit";
import type { Options, State } from "../core/state.ts";
import { define, View } from "../core/view.ts";
import { asTyped } from "../ui/as-typed.ts";
import { iconButton } from "../ui/icons.ts";
import { parts } from "../ui/parts.ts";

export const formTitles: Record<State["form"], string> = {
  auto: "Tell from the text",
  c: "C",
  cpp: "C++",
  json: "JSON Program",
  isl: "isl notation",
  llvm: "LLVM IR",
  mlir: "MLIR",
  jscop: "Polly’s JSCoP",
};

const listedHeaders = 100;

const typed = (event: Event) => (event.target as HTMLInputElement).value;
const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

class OptionsForm extends View {
  static override styles = [
    View.styles,
    parts,
    css`
      :host { display: grid; gap: 10px; padding: 6px; font-size: var(--text-s); }
      label:not(.check) { display: grid; gap: 2px; font-weight: 500; }
      small { color: var(--muted); font-size: var(--text-xs); font-weight: 400; }
      label :is(textarea, input[type="text"]) { font-family: var(--mono); font-variant-ligatures: none; resize: vertical; }
      .check, .header { display: flex; align-items: center; gap: 6px; }
    `,
  ];

  protected override watched() {
    return [this.session.store];
  }

  #set(change: Partial<Options>, gesture?: string): void {
    const { options } = this.state;
    if (JSON.stringify({ ...options, ...change }) === JSON.stringify(options)) return;
    this.session.store.update({ options: { ...options, ...change } }, gesture);
  }

  #list(key: "defines" | "assume" | "pure", title: string, help: string, example: string) {
    return html`<label><span>${title} <small>${help}</small></span>
      <textarea rows="2" spellcheck="false" autocapitalize="off" placeholder=${example}
        .value=${asTyped(this.state.options[key].join("\n"), (text) => linesOf(text).join("\n"))}
        @input=${(event: Event) => this.#set({ [key]: linesOf(typed(event)) }, `typing ${key}`)}
        @change=${() => this.session.store.endGesture()}></textarea></label>`;
  }

  #header(name: string) {
    const others = () => Object.entries(this.state.options.files).filter(([other]) => other !== name);
    return html`<div class="header"><code class="spacer">${name}</code>
      ${iconButton("trash", `Remove ${name}`, () => this.#set({ files: Object.fromEntries(others()) }))}</div>`;
  }

  override render() {
    const { form, options } = this.state;
    const headers = Object.keys(options.files);
    const setForm = (event: Event) => this.session.store.update({ form: typed(event) as State["form"] });
    return html`
      <label>Language
        <select @change=${setForm}>
          ${Object.entries(formTitles).map(([id, title]) => html`<option value=${id} .selected=${id === form}>${title}</option>`)}
        </select>
      </label>
      <label>Function
        <input type="text" spellcheck="false" autocapitalize="off" placeholder="every one that has a loop"
          .value=${asTyped(options.function, (text) => text.trim())}
          @input=${(event: Event) => this.#set({ function: typed(event).trim(), region: 1 }, "typing function")}
          @change=${() => this.session.store.endGesture()} />
      </label>
      ${this.#list("defines", "Defines", "one a line", "N=64")}
      ${this.#list("assume", "Assume", "conditions that you vouch for, one a line", "n % 4 == 0")}
      ${this.#list("pure", "Pure functions", "with no side effects, one a line", "weight")}
      <label class="check">
        <input type="checkbox" .checked=${options.assumeNoAlias} @change=${() => this.#set({ assumeNoAlias: !options.assumeNoAlias })} />
        Arrays never overlap
      </label>
      ${headers.slice(0, listedHeaders).map((name) => this.#header(name))}
      ${headers.length > listedHeaders ? html`<small>and ${headers.length - listedHeaders} more headers</small>` : ""}`;
  }
}

define("pp-options", OptionsForm);
