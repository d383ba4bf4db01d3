/** Read-only code, coloured as the editors are. */

import { highlightTree } from "@lezer/highlight";
import { css, html } from "lit";
import { highlighter, type Language, languages } from "../editor/languages.ts";

export function coloured(text: string, language: Language) {
  const pieces: unknown[] = [];
  let end = 0;
  highlightTree(languages[language].parser.parse(text), highlighter, (from, to, classes) => {
    pieces.push(text.slice(end, from), html`<span class=${classes}>${text.slice(from, to)}</span>`);
    end = to;
  });
  return [...pieces, text.slice(end)];
}

export const listing = css`
  .listing { margin: var(--space-2) 0 0; font: var(--text-s) / 1.6 var(--mono); font-variant-ligatures: none; tab-size: 4; }
  .listing > div { width: max-content; min-width: 100%; min-height: 1.6em; border-radius: 3px; white-space: pre; }
  div.listing { overflow-x: auto; scrollbar-width: thin; }
  pre.listing { white-space: pre-wrap; overflow-wrap: anywhere; }
`;
