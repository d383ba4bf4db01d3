/** What an editor needs only once it has the focus. Until this has loaded, the browser's own editing serves. */

import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { indentLess, indentMore, insertNewlineKeepIndent, standardKeymap } from "@codemirror/commands";
import type { Extension } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";

/** Lists the words for what was typed while this was loading, as typing it would have. */
export function completeTyped(view: EditorView): void {
  view.dispatch({ userEvent: "input.type" });
}

export function editing(complete: CompletionSource | undefined): Extension {
  return [
    complete ? autocompletion({ icons: false, override: [complete] }) : [],
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      { key: "Mod-]", run: indentMore },
      { key: "Mod-[", run: indentLess },
      { key: "Enter", run: insertNewlineKeepIndent },
      ...standardKeymap,
    ]),
  ];
}
