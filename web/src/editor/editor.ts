/**
 * A CodeMirror view of one text field of the state. Typing goes to the store, and `sync` brings the
 * store's text back, so the editor has no history of its own: undo is the store's.
 */

import type { CompletionSource } from "@codemirror/autocomplete";
import { syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState, type Extension, StateEffect } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import type { Diagnostic, Location } from "../../../wasm_bindings/src/index.ts";
import type { Session } from "../core/session.ts";
import { difference } from "../core/text-edit.ts";
import { highlighter, type Language, languages } from "./languages.ts";

/** A pause in typing of this many milliseconds starts a new entry of the history. */
const pause = 900;
const fromStore = Annotation.define<boolean>();

const floating = {
  border: "1px solid var(--line)",
  borderRadius: "var(--radius)",
  boxShadow: "var(--shadow)",
};
const underline = (colour: string) => ({
  backgroundImage: "none",
  textDecoration: `underline wavy var(--${colour})`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "3px",
});

const theme = EditorView.theme({
  "&": { flex: "1", minWidth: "0", fontSize: "var(--text-s)" },
  "&.cm-focused": { outline: "none" },
  "&.cm-focused .cm-gutters": { boxShadow: "inset 2px 0 var(--accent)" },
  ".cm-scroller": {
    flexGrow: "1",
    fontFamily: "var(--mono)",
    fontVariantLigatures: "none",
    lineHeight: "1.6",
    scrollbarWidth: "thin",
  },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { border: "0", background: "var(--surface)", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": {
    minWidth: "32px",
    paddingRight: "8px",
    fontSize: "11px",
    lineHeight: "21px",
  },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-lintRange-error": underline("bad"),
  ".cm-lintRange-warning": underline("warn"),
  ".cm-lintRange-info": { backgroundImage: "none" },
  ".cm-tooltip": {
    ...floating,
    maxWidth: "min(460px, 90vw)",
    overflow: "hidden",
    background: "var(--surface)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": {
    maxWidth: "none",
    fontFamily: "var(--mono)",
    "& > li": { padding: "3px 8px" },
  },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-soft)", color: "var(--text)" },
  ".cm-completionDetail": { color: "var(--muted)", font: "var(--text-xs) var(--font)", marginLeft: "12px" },
  ".cm-completionMatchedText": { fontWeight: "700", textDecoration: "none" },
});

/** The browser's own would take only the lines that are drawn. */
function selectAll(view: EditorView): boolean {
  view.dispatch({ selection: { anchor: 0, head: view.state.doc.length } });
  return true;
}

export abstract class Editor {
  protected readonly view: EditorView;
  protected readonly session: Session;
  readonly #field: "source" | "steps";
  readonly #mode = new Compartment();
  #modeKey = "";
  #text: string;
  #typedAt = 0;
  #underlined: unknown;
  #editing: Promise<void> | undefined;
  protected complete: CompletionSource | undefined;

  constructor(
    parent: HTMLElement,
    session: Session,
    field: "source" | "steps",
    label: string,
    more: Extension,
  ) {
    this.session = session;
    this.#field = field;
    this.#text = session.store.value[field];
    const travel = (direction: "undo" | "redo") => () => {
      session.store[direction]();
      return true;
    };
    this.view = new EditorView({
      parent,
      root: parent.getRootNode() as ShadowRoot,
      doc: this.#text,
      extensions: [
        more,
        theme,
        syntaxHighlighting(highlighter),
        this.#mode.of([]),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        keymap.of([
          { key: "Mod-z", run: travel("undo") },
          { key: "Mod-Shift-z", run: travel("redo") },
          { key: "Mod-y", run: travel("redo") },
          { key: "Mod-a", run: selectAll },
        ]),
        EditorView.domEventHandlers({
          beforeinput: ({ inputType }) =>
            inputType.startsWith("history") && travel(inputType === "historyUndo" ? "undo" : "redo")(),
          focus: () => {
            this.#editing ??= this.#loadEditing().catch(() => undefined);
          },
          // A dropped file is the page's to open.
          drop: (event) => Boolean(event.dataTransfer?.files.length),
        }),
        EditorView.updateListener.of(({ docChanged, transactions }) => {
          if (docChanged && !transactions.some((t) => t.annotation(fromStore))) this.#onTyped();
        }),
      ],
    });
  }

  protected abstract get language(): Language;

  /** Those of the newest analysis that belong in this editor. */
  protected abstract get diagnostics(): Diagnostic[];

  async #loadEditing(): Promise<void> {
    const { editing, completeTyped } = await import("./editing.ts");
    this.view.dispatch({ effects: StateEffect.appendConfig.of(editing(this.complete)) });
    if (this.#typedAt > 0 && this.view.hasFocus) completeTyped(this.view);
  }

  #onTyped(): void {
    const { store } = this.session;
    if (performance.now() - this.#typedAt > pause) store.endGesture();
    this.#typedAt = performance.now();
    this.#text = this.view.state.doc.toString();
    store.update({ [this.#field]: this.#text }, `typing ${this.#field}`);
  }

  /** Whether an engine's input, and so every location in its result, is of the text on show. */
  protected shows(input: { source: string; steps?: unknown } | undefined): boolean {
    return input?.[this.#field] === this.#text;
  }

  protected span({ offset, endOffset }: Location): { from: number; to: number } {
    const { length } = this.view.state.doc;
    return { from: Math.min(offset, length), to: Math.min(Math.max(offset, endOffset), length) };
  }

  sync(): void {
    const { store, results, readOnly } = this.session;
    const text = store.value[this.#field];
    if (text !== this.#text) {
      const changes = difference(this.#text, text);
      this.#text = text;
      // An undo puts the cursor at the change; another document starts at its top.
      const anchor = store.canUndo || store.canRedo ? changes.from + changes.insert.length : 0;
      this.view.dispatch({
        changes,
        selection: { anchor: Math.min(anchor, text.replaceAll("\r\n", "\n").length) },
        annotations: fromStore.of(true),
        scrollIntoView: this.view.hasFocus,
      });
      if (anchor === 0) this.view.scrollDOM.scrollTop = 0;
    }
    const modeKey = `${this.language} ${readOnly.value}`;
    if (modeKey !== this.#modeKey) {
      this.#modeKey = modeKey;
      const mode = [languages[this.language], EditorState.readOnly.of(readOnly.value)];
      this.view.dispatch({ effects: this.#mode.reconfigure(mode) });
    }
    const { latest } = results.value;
    if (latest !== this.#underlined && (!latest || this.shows(latest.input))) {
      this.#underlined = latest;
      this.#underline();
    }
  }

  #underline(): void {
    const file = this.#field === "steps" ? "steps" : undefined;
    const marks = this.diagnostics.flatMap(({ source, severity, message }) =>
      source && source.file === file
        ? { ...this.span(source), severity: severity === "note" ? ("info" as const) : severity, message }
        : [],
    );
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  reveal(location: Location): void {
    const { from, to } = this.span(location);
    this.view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.view.focus();
  }
}
