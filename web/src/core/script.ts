/** Puts scripts together from the entries that the engine's outline has cut them into. */

import type { ScriptEntry } from "../../../wasm_bindings/src/index.ts";

/** The engine's reading of one text of the steps. */
export interface Outline {
  readonly steps: string;
  readonly entries: readonly ScriptEntry[];
}

/** `steps` in place of a script's own. Its comments, and its steps that are off, stay above them. */
export function withSteps(entries: readonly ScriptEntry[], steps: string): string {
  return [...entries.flatMap(({ comment }) => comment || []), steps].join("\n");
}

export function appendStep(script: string, step: string): string {
  return script.trim() === "" ? step : `${script.trimEnd()}\n${step}`;
}
