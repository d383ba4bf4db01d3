/**
 * Writes a gesture into a script. A gesture that repeats a step changes that step, and one that reshapes the
 * space goes before the steps that cut it up, as a person would write it. The engine judges the result.
 */

import { appendStep, type Entry, entriesOf } from "../../core/script.ts";

export interface Edit {
  script: string;
  /** The step as it now stands, for the preview. */
  step: string;
  /** New values for run-time tile sizes. */
  parameters?: Record<string, number>;
}

/** Steps that keep the values of the loops that they name. */
const finishingVerbs = [
  "tile",
  "parallel",
  "vectorize",
  "unroll",
  "jam",
  "promote",
  "isolate",
  "separate",
  "atomic",
];

const stepsOf = (script: string) => entriesOf(script).filter((entry) => entry.on);
const wordsOf = (entry: Entry) => entry.text.replace(/\s*,\s*/g, ",").split(/\s+/);
const verbOf = (entry: Entry) => wordsOf(entry)[0];

function replaced(script: string, entry: Entry, step: string): string {
  const [head, tail] = [script.slice(0, entry.from), script.slice(entry.to)];
  return step === ""
    ? (head + tail.replace(/^[ \t]*[;\n]\s*/, "")).replace(/[;\s]+$/, "")
    : head + step + tail;
}

/** Adds `stem` + `amount` before the script's last steps whose verbs are in `passing`. */
function withAmount(script: string, stem: string, amount: number, passing: string[]): Edit {
  const steps = stepsOf(script);
  const place = steps.findLastIndex((entry) => !passing.includes(verbOf(entry))) + 1;
  const [previous, next] = [steps[place - 1], steps[place]];
  const spelt = previous?.text.replace(/^skew \S+ by=\S+$/, "$& factor=1") ?? "";
  const earlier = spelt.startsWith(stem) ? spelt.slice(stem.length) : "";
  if (/^-?\d+$/.test(earlier)) {
    const total = Number(earlier) + amount;
    const step = total === 0 ? "" : stem + total;
    return { script: replaced(script, previous, step), step: step || `remove ${previous.text}` };
  }
  const step = stem + amount;
  return { script: next ? replaced(script, next, `${step}\n${next.text}`) : appendStep(script, step), step };
}

export function withSkew(script: string, loop: string, by: string, factor: number): Edit {
  return withAmount(script, `skew ${loop} by=${by} factor=`, factor, finishingVerbs);
}

/** Whether a shift would be written before a `fuse`, where the loops are still apart and have their old names. */
export function endsByFusing(script: string): boolean {
  const last = stepsOf(script).findLast((entry) => !finishingVerbs.includes(verbOf(entry)));
  return last !== undefined && verbOf(last) === "fuse";
}

export function withShift(script: string, loop: string, by: number): Edit {
  return withAmount(script, `shift ${loop} by=`, by, [...finishingVerbs, "fuse"]);
}

export interface TileSize {
  /** How a step names the loop now, and every other name that it may have in the script. */
  reference: string;
  aliases: string[];
  size: number;
  /** It only lies between two loops that the gesture sized, so a size that it has already is kept. */
  between?: boolean;
}

/** Sets sizes in the last step that tiles any of these loops, or else adds a step that tiles them all. */
export function withTileSizes(script: string, wanted: TileSize[]): Edit {
  const sizeFor = (word: string) =>
    wanted.find(
      ({ reference, aliases, between }) => !between && (reference === word || aliases.includes(word)),
    )?.size;
  const entry = stepsOf(script).findLast(
    (step) => verbOf(step) === "tile" && wordsOf(step).slice(1).some(sizeFor),
  );
  const option = entry?.text.match(/\bsize=("[^"]*"|[^\s,]+(?:\s*,\s*[^\s,]+)*)/);
  if (!entry || !option) {
    const loops = wanted.slice(
      Math.max(
        0,
        wanted.findIndex(({ size, between }) => size > 1 && !between),
      ),
    );
    const step = `tile ${loops.map((loop) => loop.reference).join(" ")} size=${loops.map((loop) => loop.size)}`;
    return { script: appendStep(script, step), step };
  }
  const old = option[1].replace(/["\s]/g, "").split(",");
  const parameters: Record<string, number> = {};
  const loops = wordsOf(entry)
    .slice(1)
    .filter((word) => !word.includes("="));
  const sizes = loops.map((word, k) => {
    const [was, size] = [old[k] ?? old[0], sizeFor(word)];
    if (size === undefined) return was;
    if (/^\d+$/.test(was)) return size;
    parameters[was] = size;
    return was;
  });
  const step = entry.text.replace(option[0], () => `size=${sizes}`);
  const values = Object.entries(parameters).map(([name, size]) => `${name} = ${size}`);
  return { script: replaced(script, entry, step), step: values.join(", ") || step, parameters };
}
