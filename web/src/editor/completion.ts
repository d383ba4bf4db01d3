/** Takes what the engine expects at the cursor, and returns the words to list, with the region's own names. */

import type { ArgumentType, Completion, Region } from "../../../wasm_bindings/src/index.ts";

export interface Word {
  label: string;
  detail?: string;
  boost?: number;
}

function namesOf(type: ArgumentType | undefined, region: Region | undefined): Word[] {
  if (!region) return [];
  switch (type) {
    case "loop": {
      const loops = new Map(
        [...region.original.loops, ...region.loops].map((loop) => [loop.reference, loop]),
      );
      return [...loops].map(([label, { tile }]) => ({ label, detail: tile ? "tile loop" : "loop" }));
    }
    case "statement":
      return region.statements.map(({ name, text }) => ({ label: name, detail: text }));
    case "scalar":
      return region.arrays.filter(({ dimensions }) => dimensions === 0).map(({ name }) => ({ label: name }));
    case "array":
      return region.arrays.filter(({ dimensions }) => dimensions > 0).map(({ name }) => ({ label: name }));
    case "reduction":
      return region.arrays.map(({ name }) => ({ label: name }));
    default:
      return [];
  }
}

/** Names come first, and then the engine's words in its order. */
export function wordsFor({ typed, words, names, used }: Completion, region: Region | undefined): Word[] {
  return [
    ...namesOf(names, region).filter(({ label }) => !used.includes(label)),
    ...words.map((word, k) => ({ ...word, boost: -1 - k })),
  ].filter(({ label }) => label.startsWith(typed));
}
