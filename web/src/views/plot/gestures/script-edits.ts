/**
 * Writes a gesture into a script. A gesture that repeats a step changes that step, and one that reshapes the
 * space goes before the steps that cut it up, as a person would write it. The engine judges the result.
 */

import type { Location, ParsedStep } from "../../../../../wasm_bindings/src/index.ts";
import { appendStep } from "../../../core/script.ts";

/** A script, and the engine's reading of it. With no `steps`, an edit can only add a step at the end. */
export interface Script {
  text: string;
  steps: ParsedStep[];
  /** Where in `text` the steps' offsets count from, if not from its start. */
  base?: number;
}

export interface Edit {
  script: string;
  /** The step as it now stands, for the preview. */
  step: string;
  /** New values for run-time tile sizes. */
  parameters?: Record<string, number>;
}

function textAt({ text, base = 0 }: Script, { offset, endOffset }: Location): string {
  return text.slice(base + offset, base + endOffset);
}

function replaced({ text, base = 0 }: Script, { offset, endOffset }: Location, by: string): string {
  const [head, tail] = [text.slice(0, base + offset), text.slice(base + endOffset)];
  return by === "" ? (head + tail.replace(/^[ \t]*[;\n]\s*/, "")).replace(/[;\s]+$/, "") : head + by + tail;
}

/** The step's text with a new value for one option. All its other words stay as they were written. */
function withOption(script: Script, step: ParsedStep, key: string, value: string): string {
  const text = textAt(script, step.source);
  const old = step.options[key]?.source;
  if (!old) return `${text} ${key}=${value}`;
  return (
    text.slice(0, old.offset - step.source.offset) + value + text.slice(old.endOffset - step.source.offset)
  );
}

/** A step on one loop that adds up with another like it, by the number under `key`. */
interface Amount {
  verb: string;
  loop: string;
  others: Record<string, string>;
  key: string;
  amount: number;
}

/** The amount that `step` has, if that is all in which it differs from `wanted`. */
function amountOf({ verb, operands, options }: ParsedStep, wanted: Amount): number | undefined {
  // Only `factor=` can be left out, and is then 1.
  const { [wanted.key]: own = { text: "1" }, ...others } = options;
  const isAlike =
    verb.text === wanted.verb &&
    operands[0]?.text === wanted.loop &&
    Object.keys({ ...others, ...wanted.others }).every((key) => others[key]?.text === wanted.others[key]);
  return isAlike && Number.isInteger(Number(own.text)) ? Number(own.text) : undefined;
}

/** Adds the amount before the script's last steps that it `passes`. */
function withAmount(script: Script, wanted: Amount, passes: (step: ParsedStep) => boolean): Edit {
  const { verb, loop, others, key, amount } = wanted;
  const place = script.steps.findLastIndex((each) => !passes(each)) + 1;
  const [previous, next] = [script.steps[place - 1], script.steps[place]];
  const earlier = previous && amountOf(previous, wanted);
  if (earlier !== undefined) {
    const total = earlier + amount;
    const step = total === 0 ? "" : withOption(script, previous, key, String(total));
    return {
      script: replaced(script, previous.source, step),
      step: step || `remove ${textAt(script, previous.source)}`,
    };
  }
  const options = Object.entries({ ...others, [key]: amount }).map((option) => option.join("="));
  const step = [verb, loop, ...options].join(" ");
  if (!next) return { script: appendStep(script.text, step), step };
  return { script: replaced(script, next.source, `${step}\n${textAt(script, next.source)}`), step };
}

export function withSkew(script: Script, loop: string, by: string, factor: number): Edit {
  return withAmount(
    script,
    { verb: "skew", loop, others: { by }, key: "factor", amount: factor },
    ({ finishes }) => finishes,
  );
}

/** Whether a shift would be written before a `fuse`, where the loops are still apart and have their old names. */
export function endsByFusing({ steps }: Script): boolean {
  return steps.findLast(({ finishes }) => !finishes)?.verb.text === "fuse";
}

export function withShift(script: Script, loop: string, by: number): Edit {
  return withAmount(
    script,
    { verb: "shift", loop, others: {}, key: "by", amount: by },
    ({ finishes, verb }) => finishes || verb.text === "fuse",
  );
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
export function withTileSizes(script: Script, wanted: TileSize[]): Edit {
  const sizeFor = (word: string) =>
    wanted.find(
      ({ reference, aliases, between }) => !between && (reference === word || aliases.includes(word)),
    )?.size;
  const tile = script.steps.findLast(
    ({ verb, operands }) => verb.text === "tile" && operands.some(({ text }) => sizeFor(text)),
  );
  if (!tile?.options.size) {
    const loops = wanted.slice(
      Math.max(
        0,
        wanted.findIndex(({ size, between }) => size > 1 && !between),
      ),
    );
    const step = `tile ${loops.map((loop) => loop.reference).join(" ")} size=${loops.map((loop) => loop.size)}`;
    return { script: appendStep(script.text, step), step };
  }
  const old = tile.options.size.items ?? [];
  const parameters: Record<string, number> = {};
  const sizes = tile.operands.map(({ text: word }, k) => {
    const [was, size] = [old[k] ?? old[0], sizeFor(word)];
    if (size === undefined) return was;
    if (Number.isInteger(Number(was))) return size;
    parameters[was] = size;
    return was;
  });
  const step = withOption(script, tile, "size", sizes.join(","));
  const values = Object.entries(parameters).map(([name, size]) => `${name} = ${size}`);
  return { script: replaced(script, tile.source, step), step: values.join(", ") || step, parameters };
}
