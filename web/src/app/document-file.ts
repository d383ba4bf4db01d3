/** A whole document as a file: the program, its headers and options, the steps, the view and any lesson. */

import { fieldsOf, version1 } from "../core/shape.ts";
import type { State } from "../core/state.ts";
import { readState } from "../core/stored.ts";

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
  const field = fieldsOf(JSON.parse(text), "document");
  field("version", version1);
  return field("state", readState);
}
