/** The script's editor: completion, a switch beside each line, and commands on the step at the cursor. */

import type { CompletionContext } from "@codemirror/autocomplete";
import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { EditorView, GutterMarker, gutter, keymap, placeholder } from "@codemirror/view";
import { html, render } from "lit";
import type { ScriptEntry } from "../../../wasm_bindings/src/index.ts";
import { stepDiagnostics } from "../core/diagnostics.ts";
import type { Outline } from "../core/script.ts";
import type { Session } from "../core/session.ts";
import { wordsFor } from "./completion.ts";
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

const setSwitches = StateEffect.define<RangeSet<Switch>>();

/** They move with the text until the engine has read it again. */
const switches = StateField.define<RangeSet<Switch>>({
  create: () => RangeSet.empty,
  update: (old, { effects, changes }) =>
    effects.find((each) => each.is(setSwitches))?.value ?? old.map(changes),
});

async function complete(session: Session, { state, pos, explicit, view }: CompletionContext) {
  const request = { steps: state.sliceDoc(0, pos), complete: true };
  const completion = (await session.ask("outline", request).catch(() => undefined))?.completion;
  // A list that opened after the focus had left would never close.
  if (!completion || !view?.hasFocus) return null;
  const options = wordsFor(completion, session.results.value.picture?.region);
  // Enter takes a word from an open list. Before a word is begun, or once it is whole, it should start a new line.
  const isBegun = completion.typed !== "" && options.every(({ label }) => label !== completion.typed);
  return explicit || isBegun ? { from: pos - completion.typed.length, options } : null;
}

export class StepsEditor extends Editor {
  #outline: Outline | undefined;

  constructor(parent: HTMLElement, session: Session) {
    super(parent, session, "steps", "Steps", [
      placeholder("For example: tile i j size=4"),
      EditorView.lineWrapping,
      switches,
      keymap.of([
        { key: "Alt-ArrowUp", run: () => this.move(-1) },
        { key: "Alt-ArrowDown", run: () => this.move(1) },
        { key: "Mod-/", run: () => this.toggle() },
      ]),
      gutter({
        class: "switches",
        markers: ({ state }) => state.field(switches),
        domEventHandlers: { click: (_, { from, to }) => this.#toggleLine(from, to) },
      }),
    ]);
    this.complete = (context) => complete(session, context);
  }

  protected get language() {
    return "steps" as const;
  }

  protected get diagnostics() {
    return stepDiagnostics(this.session.results.value.latest?.analysis);
  }

  override sync(): void {
    super.sync();
    const { outline } = this.session.results.value;
    if (!outline || outline === this.#outline || outline.steps !== this.session.store.value.steps) return;
    this.#outline = outline;
    const { doc } = this.view.state;
    const lines = new Map<number, Switch>();
    for (const { kind, source } of outline.entries) {
      if (kind !== "comment") lines.set(doc.lineAt(this.span(source).from).from, new Switch(kind === "step"));
    }
    this.view.dispatch({
      effects: setSwitches.of(RangeSet.of([...lines].map(([at, each]) => each.range(at)))),
    });
  }

  /**
   * Writes the script one entry a line. `edit` gets the entries and the index of the one at the cursor, and returns
   * the lines and the index of the one to leave the cursor on.
   */
  #rewrite(edit: (entries: readonly ScriptEntry[], at: number) => [string[], number] | undefined): true {
    void this.session.editSteps((entries) => {
      const { head } = this.view.state.selection.main;
      const at = entries.findLastIndex(({ source }) => source.offset <= head);
      const edited = entries.length > 0 && !this.session.readOnly.value && edit(entries, Math.max(0, at));
      if (!edited) return;
      const [lines, cursor] = edited;
      this.session.setSteps(lines.join("\n"));
      this.sync();
      this.view.dispatch({ selection: { anchor: lines.slice(0, cursor + 1).join("\n").length } });
    });
    return true;
  }

  move(by: -1 | 1): true {
    return this.#rewrite((entries, at) => {
      const lines = entries.map(({ text }) => text);
      return entries[at + by] && [lines.with(at, lines[at + by]).with(at + by, lines[at]), at + by];
    });
  }

  toggle(): true {
    return this.#rewrite((entries, at) => [
      entries.map(({ text, toggled }, k) => (k === at ? toggled : text)),
      at,
    ]);
  }

  #toggleLine(from: number, to: number): true {
    const onLine = ({ kind, source }: ScriptEntry) =>
      kind !== "comment" && from <= source.offset && source.offset <= to;
    return this.#rewrite((entries) =>
      entries.some(onLine)
        ? [entries.map((entry) => (onLine(entry) ? entry.toggled : entry.text)), entries.findIndex(onLine)]
        : undefined,
    );
  }
}
