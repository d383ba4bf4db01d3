/** Takes the text of a step up to the cursor, and returns the words that the engine's table allows next. */

import type { ArgumentType, Region, StepDescription } from "../../../wasm_bindings/src/index.ts";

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

/** `typed` is the end of `step` that a word would replace. */
export function completions(
  step: string,
  region: Region | undefined,
  table: StepDescription[],
): { typed: string; words: Word[] } {
  const before = step.trimStart().split(/\s+/);
  const last = before.pop() ?? "";
  if (before.length === 0) {
    const words = table.map(({ verb, summary }, k) => ({ label: verb, detail: summary, boost: -k }));
    return { typed: last, words };
  }
  const kind = table.find(({ verb }) => verb === before[0].toLowerCase());
  if (!kind || step.split('"').length % 2 === 0) return { typed: last, words: [] };
  const [key, value] = last.split("=");
  if (value !== undefined) {
    const option = kind.options.find((each) => each.key === key);
    return {
      typed: value,
      words: option?.choices?.map((label) => ({ label })) ?? namesOf(option?.type, region),
    };
  }
  const keys = kind.options
    .filter((option) => !before.some((word) => word.startsWith(`${option.key}=`)))
    .map((option) => ({ label: `${option.key}=`, detail: option.meaning, boost: -1 }));
  const names = kind.operands.most > 0 ? namesOf(kind.operands.type, region) : [];
  return { typed: last, words: [...names.filter(({ label }) => !before.includes(label)), ...keys] };
}
