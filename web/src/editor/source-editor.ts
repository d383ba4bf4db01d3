/** The program's editor. The pointer and the cursor point at statements and loops, and those that others point at light up. */

import { RangeSetBuilder, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, lineNumbers, placeholder } from "@codemirror/view";
import { sourceDiagnostics } from "../core/diagnostics.ts";
import type { Session } from "../core/session.ts";
import { Editor } from "./editor.ts";

const light = StateEffect.define<DecorationSet>();
const litMark = Decoration.mark({ class: "lit" });

const litRanges = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, docChanged }) =>
    effects.find((effect) => effect.is(light))?.value ?? (docChanged ? Decoration.none : marks),
  provide: (field) => EditorView.decorations.from(field),
});

/** Lines after this many wrap without a hanging indent, which keeps typing in a long file quick. */
const indentedLines = 3000;

/** A long line wraps, and goes on under its own indentation. Tab stops would move, so lines with tabs do not. */
const hangingIndent = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const lines = new RangeSetBuilder<Decoration>();
  for (let number = 1; number <= Math.min(doc.lines, indentedLines); number++) {
    const { from, text } = doc.line(number);
    if (text.length < 30 || text.includes("\t")) continue;
    const indent = Math.min(text.search(/\S|$/), 16) + 3;
    const style = `padding-left: calc(${indent}ch + 6px); text-indent: -${indent}ch`;
    lines.add(from, from, Decoration.line({ attributes: { style } }));
  }
  return lines.finish();
});

function linking(session: Session) {
  const pointAt = (view: EditorView, position: number | null) => {
    if (position === null || session.results.value.picture?.input.source !== session.store.value.source) {
      return session.hover();
    }
    // A line's indentation counts as its first word.
    const line = view.state.doc.lineAt(position);
    session.hover({ kind: "source", offset: Math.max(position, line.from + line.text.search(/\S|$/)) });
  };
  return [
    litRanges,
    EditorView.domEventObservers({
      mousemove: (event, view) => {
        const overText = (event.target as Element).closest(".cm-line");
        pointAt(view, overText ? view.posAtCoords(event) : null);
      },
      mouseleave: () => session.hover(),
      blur: () => session.hover(),
    }),
    EditorView.updateListener.of(({ view, state, transactions }) => {
      if (transactions.some((t) => t.isUserEvent("select"))) pointAt(view, state.selection.main.head);
    }),
  ];
}

export class SourceEditor extends Editor {
  #lit: unknown;
  #shownRegion: string | undefined;

  constructor(parent: HTMLElement, session: Session) {
    super(parent, session, "source", "Program", [
      lineNumbers(),
      placeholder("Paste a loop nest: C, C++, MLIR, LLVM IR, JSCoP, a JSON Program or isl notation."),
      EditorView.lineWrapping,
      hangingIndent,
      linking(session),
    ]);
  }

  protected get language() {
    return this.session.results.value.latest?.analysis.form ?? "c";
  }

  protected get diagnostics() {
    return sourceDiagnostics(this.session.results.value.latest);
  }

  /** In a long file, goes to the region when it is first modelled or another is chosen. */
  #showRegion(): void {
    const { picture } = this.session.results.value;
    if (picture && !this.shows(picture.input)) return;
    const region = picture && `${picture.region.function} ${picture.input.region}`;
    if (region === this.#shownRegion) return;
    this.#shownRegion = region;
    const source = picture?.region.source;
    if (!source || source.file !== undefined || this.view.hasFocus) return;
    const { scrollDOM } = this.view;
    this.view.requestMeasure({
      read: () => this.view.lineBlockAt(this.span(source).from).top,
      write: (top) => {
        const inSight = top >= scrollDOM.scrollTop && top < scrollDOM.scrollTop + scrollDOM.clientHeight / 2;
        if (!inSight) scrollDOM.scrollTop = top - 2 * this.view.defaultLineHeight;
      },
    });
  }

  override sync(): void {
    super.sync();
    this.#showRegion();
    const highlight = this.session.highlight.value;
    if (highlight === this.#lit) return;
    this.#lit = highlight;
    const { doc } = this.view.state;
    const ranges = this.shows(this.session.results.value.picture?.input) ? highlight.ranges : [];
    const marks = ranges.flatMap((range) => {
      const { from, to } = this.span(range);
      // A loop lights up its header alone.
      const end = highlight.loops.size > 0 ? Math.min(to, doc.lineAt(from).to) : to;
      return from < end ? litMark.range(from, end) : [];
    });
    this.view.dispatch({ effects: light.of(Decoration.set(marks, true)) });
  }
}
