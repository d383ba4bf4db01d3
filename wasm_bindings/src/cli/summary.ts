/** The short report: a line or two for each nest, as `codegen` prints it and `analyze` starts with it. */

import type { Loop, Nest, Reason, Region } from "../protocol.js";
import { printable } from "./diagnostics.js";

const outcomeWords: Record<Nest["outcome"], string> = {
  transformed: "transformed",
  unchanged: "unchanged",
  refused: "refused",
  unmodelled: "not modelled",
  generated: "generated",
};

/** Names the reason's line if it is not `line`. */
function reasonText({ message, advice, source }: Reason, line?: number): string {
  const place =
    source?.file !== undefined
      ? `${source.file}:${source.line}: `
      : source && source.line !== line
        ? `Line ${source.line}: `
        : "";
  return `${place}${message}${advice ? ` ${advice}` : ""}`;
}

function heading(nest: Nest, file: string, words: string): string {
  const place = nest.source ? `${nest.source.file ?? file}:${nest.source.line}` : file;
  const owner = [nest.function, nest.region && `region ${nest.region}`].filter(Boolean).join(", ");
  return [place, owner, words].filter(Boolean).join(": ");
}

function nestLines(nest: Nest, file: string): string[] {
  const { outcome, summary, reason, source } = nest;
  const first = heading(nest, file, `${outcomeWords[outcome]}${summary ? `: ${summary}` : ""}`);
  return reason ? [first, `  ${reasonText(reason, source?.line)}`] : [first];
}

const asText = (lines: string[]) =>
  printable(lines.map((line) => `${line.replace(/\s*\n\s*/g, " ")}\n`).join(""));

export function formatNests(nests: Nest[], file: string): string {
  return asText(nests.flatMap((nest) => nestLines(nest, file)));
}

/** Copies of a loop, and the tiles of one, often have one reason. */
function serialLines(loops: Loop[], line?: number): string[] {
  const byReason = new Map<string, string[]>();
  for (const { reference, parallel, unchecked, reason } of loops) {
    if (parallel || unchecked) continue;
    const text = reason ? reasonText(reason, line) : "It carries a dependence.";
    byReason.set(text, [...(byReason.get(text) ?? []), reference]);
  }
  return [...byReason].map(([text, names]) => `  sequential ${names.join(", ")}: ${text}`);
}

/** Also says of each loop of the nests whether it is parallel, or why not. */
export function formatNestsAndLoops(nests: Nest[], regions: Region[], file: string): string {
  return asText(
    nests.flatMap((nest) => {
      const region = regions[(nest.region ?? 0) - 1];
      const loops = region?.loops.filter((loop) =>
        loop.statements.some((name) => nest.statements?.includes(name)),
      );
      if (!loops?.length || loops.every(({ unchecked }) => unchecked)) return nestLines(nest, file);
      const parallel = loops.filter((loop) => loop.parallel).map((loop) => loop.reference);
      const found = parallel.length > 0 ? `parallel ${parallel.join(", ")}` : "no parallel loop";
      const serial = serialLines(loops, nest.source?.line);
      if (!region.stepsFrom) return [heading(nest, file, found), ...serial];
      const [first, ...reason] = nestLines(nest, file);
      // The reason of a nest that is serial is that of its first loop.
      return [first, ...(loops[0].parallel ? reason : []), `  ${found}`, ...serial];
    }),
  );
}
