/** What an editor needs only once it has the focus. Until this has loaded, the browser's own editing serves. */

import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { indentLess, indentMore, insertNewlineKeepIndent, standardKeymap } from "@codemirror/commands";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";

export { startCompletion } from "@codemirror/autocomplete";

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
