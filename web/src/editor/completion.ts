/** Takes the text of a step up to the cursor, and returns the words that could come next. */

import type { Region } from "../../../wasm_bindings/src/protocol.ts";
import { type Verb, verbs } from "./verbs.ts";

export interface Word {
  label: string;
  detail?: string;
  boost?: number;
}

function namesOf(kind: Verb["names"], region: Region | undefined): Word[] {
  if (!region || kind === "nothing") return [];
  if (kind === "statements")
    return region.statements.map(({ name, text }) => ({ label: name, detail: text }));
  if (kind === "scalars") {
    return region.arrays.filter(({ dimensions }) => dimensions === 0).map(({ name }) => ({ label: name }));
  }
  const loops = new Map([...region.original.loops, ...region.loops].map((loop) => [loop.reference, loop]));
  return [...loops].map(([label, { tile }]) => ({ label, detail: tile ? "tile loop" : "loop" }));
}

function valuesOf(verb: string, key: string, region: Region | undefined): Word[] {
  if (key === "by" && verb === "skew") return namesOf(undefined, region);
  if (key === "before" || key === "after") return namesOf("statements", region);
  if (key === "reduce") return region?.arrays.map(({ name }) => ({ label: name })) ?? [];
  return key === "origin" ? [{ label: "start" }] : [];
}

/** `typed` is the end of `step` that a word would replace. */
export function completions(step: string, region: Region | undefined): { typed: string; words: Word[] } {
  const before = step.trimStart().split(/\s+/);
  const last = before.pop() ?? "";
  const [name] = before;
  if (name === undefined) {
    const words = Object.entries(verbs).map(([label, { meaning }], k) => ({
      label,
      detail: meaning,
      boost: -k,
    }));
    return { typed: last, words };
  }
  const verb = Object.hasOwn(verbs, name) ? verbs[name] : undefined;
  if (!verb || step.split('"').length % 2 === 0) return { typed: last, words: [] };
  const [key = "", value] = last.split("=");
  if (value !== undefined) return { typed: value, words: valuesOf(name, key, region) };
  const keys = verb.keys.filter((each) => !before.some((word) => word.startsWith(`${each}=`)));
  const names = namesOf(verb.names, region).filter(({ label }) => !before.includes(label));
  return { typed: last, words: [...names, ...keys.map((each) => ({ label: `${each}=`, boost: -1 }))] };
}
