/** A whole document as a file: the program, its headers and options, the steps, the view and any lesson. */

import type { State } from "../core/state.ts";
import { stateSchema } from "../core/stored.ts";
import { fields, read, version1 } from "../core/validation.ts";

const format = "polyplay-document";

export const documentEnding = "polyplay.json";

export function documentText(state: State): string {
  return `${JSON.stringify({ format, version: 1, state }, null, 2)}\n`;
}

/** The text counts too, because a browser may save a file as `name.polyplay (1).json`. */
export function isDocument(name: string, text: string): boolean {
  return (
    name.endsWith(`.${documentEnding}`) ||
    (/^\s*\{/.test(text) && new RegExp(`"format"\\s*:\\s*"${format}"`).test(text))
  );
}

/** Throws a sentence that says what is wrong. */
export function readDocument(text: string): State {
  return read(fields({ version: version1, state: stateSchema }), JSON.parse(text), "document").state;
}
