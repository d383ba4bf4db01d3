/** The script's editor: completion, a switch beside each line, and commands on the step at the cursor. */

import type { CompletionContext } from "@codemirror/autocomplete";
import { StateField } from "@codemirror/state";
import { EditorView, GutterMarker, gutter, keymap, placeholder } from "@codemirror/view";
import { html, render } from "lit";
import type { StepDescription } from "../../../wasm_bindings/src/index.ts";
import { stepDiagnostics } from "../core/diagnostics.ts";
import { type Entry, entriesOf, scriptOf } from "../core/script.ts";
import type { Session } from "../core/session.ts";
import { completions } from "./completion.ts";
import { Editor } from "./editor.ts";

/** For the pointer. The keyboard has a command, and a button, that do the same. */
class Switch extends GutterMarker {
  readonly on: boolean;

  constructor(on: boolean) {
    super();
    this.on = on;
  }

  override eq(other: Switch): boolean {
    return other.on === this.on;
  }

  override toDOM(): Node {
    const holder = Object.assign(document.createElement("div"), {
      title: this.on ? "Switch off" : "Switch on",
    });
    holder.className = "switch";
    render(
      html`<svg width="20" height="12" viewBox="0 0 20 12">
        <rect width="20" height="12" rx="6" fill="var(--${this.on ? "accent" : "line-strong"})" />
        <circle cx=${this.on ? 14 : 6} cy="6" r="4" fill="var(--surface)" />
      </svg>`,
      holder,
    );
    return holder;
  }
}

/** The script is split once for each edit, and not for each line of the gutter. */
const entriesField = StateField.define<Entry[]>({
  create: ({ doc }) => entriesOf(doc.toString()),
  update: (entries, { docChanged, newDoc }) => (docChanged ? entriesOf(newDoc.toString()) : entries),
});

function complete(
  session: Session,
  table: StepDescription[],
  { state, pos, explicit, view }: CompletionContext,
) {
  // A list that opened after the focus had left would never close.
  if (!view?.hasFocus) return null;
  const line = state.sliceDoc(state.doc.lineAt(pos).from, pos);
  const step = line.slice(line.lastIndexOf(";") + 1);
  if (line.includes("#") || (step.trim() === "" && !explicit)) return null;
  const { typed, words } = completions(step, session.results.value.picture?.region, table);
  // Once a word is whole, Enter should start a new line.
  if (words.some(({ label }) => label === typed) && !explicit) return null;
  return { from: pos - typed.length, options: words.filter(({ label }) => label.startsWith(typed)) };
}

export class StepsEditor extends Editor {
  /** The engine's table of steps, once it has arrived. */
  table: StepDescription[] = [];

  constructor(parent: HTMLElement, session: Session) {
    super(parent, session, "steps", "Steps", [
      placeholder("For example: tile i j size=4"),
      EditorView.lineWrapping,
      entriesField,
      keymap.of([
        { key: "Alt-ArrowUp", run: () => this.move(-1) },
        { key: "Alt-ArrowDown", run: () => this.move(1) },
        { key: "Mod-/", run: () => this.toggle() },
      ]),
      gutter({
        class: "switches",
        lineMarker: ({ state }, { from }) => {
          const entry = state.field(entriesField).find((each) => each.from >= from);
          return entry && entry.from <= state.doc.lineAt(from).to ? new Switch(entry.on) : null;
        },
        domEventHandlers: { click: (_, { from, to }) => this.#toggleLine(from, to) },
      }),
    ]);
    this.complete = (context) => complete(session, this.table, context);
  }

  protected get language() {
    return "steps" as const;
  }

  protected get diagnostics() {
    return stepDiagnostics(this.session.results.value.latest?.analysis);
  }

  /** The entries, and the index of the one at the cursor. */
  #entries(): [Entry[], number] {
    const entries = this.view.state.field(entriesField);
    const { head } = this.view.state.selection.main;
    return [
      entries,
      Math.max(
        0,
        entries.findLastIndex(({ from }) => from <= head),
      ),
    ];
  }

  /** Writes the script one step a line, and leaves the cursor on one of them. */
  #rewrite(entries: Entry[], cursor: number): true {
    if (this.session.readOnly.value) return true;
    this.session.setSteps(scriptOf(entries));
    this.sync();
    this.view.dispatch({ selection: { anchor: scriptOf(entries.slice(0, cursor + 1)).length } });
    return true;
  }

  move(by: -1 | 1): true {
    const [entries, at] = this.#entries();
    const [entry, other] = [entries[at], entries[at + by]];
    return entry && other ? this.#rewrite(entries.with(at, other).with(at + by, entry), at + by) : true;
  }

  toggle(): true {
    const [entries, at] = this.#entries();
    return this.#rewrite(
      entries.map((entry, k) => (k === at ? { ...entry, on: !entry.on } : entry)),
      at,
    );
  }

  #toggleLine(from: number, to: number): true {
    const [entries] = this.#entries();
    const onLine = (entry: Entry) => from <= entry.from && entry.from <= to;
    const first = entries.find(onLine);
    if (!first) return true;
    const toggled = entries.map((entry) =>
      onLine(entry) && entry.on === first.on ? { ...entry, on: !entry.on } : entry,
    );
    return this.#rewrite(toggled, entries.indexOf(first));
  }
}
