/** Lays out a control-flow graph as a column of blocks, with jumps in lanes beside it, and replays its passes. */

import type { FlowGraph } from "../../../../wasm_bindings/src/index.ts";

export interface Jump {
  from: number;
  to: number;
  label: string;
  /** A jump to an earlier block, or to its own, runs on the left, and any other on the right. */
  back: boolean;
  /** From 0, next to the blocks. Jumps in one lane never overlap, and short ones lie inside long ones. */
  lane: number;
}

/** All edges but those to the very next block, which need no lane. */
export function jumpsOf({ blocks }: FlowGraph): Jump[] {
  const jumps = blocks
    .flatMap(({ successors }, from) =>
      successors.map(({ block: to, label }) => ({ from, to, label, back: to <= from, lane: 0 })),
    )
    .filter(({ from, to }) => to !== from + 1)
    .sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
  const span = ({ from, to }: Jump) => [Math.min(from, to), Math.max(from, to)];
  for (const [k, jump] of jumps.entries()) {
    const [first, last] = span(jump);
    const crosses = (other: Jump) =>
      other.back === jump.back && span(other)[0] <= last && first <= span(other)[1];
    const taken = new Set(
      jumps
        .slice(0, k)
        .filter(crosses)
        .map(({ lane }) => lane),
    );
    while (taken.has(jump.lane)) jump.lane++;
  }
  return jumps;
}

/** By block, its sets once pass number `pass` has run, and whether that pass set them. */
export function setsAfter({ passes }: FlowGraph, pass: number) {
  const sets = new Map<number, FlowGraph["passes"][number]["updates"][number] & { changed: boolean }>();
  for (const [k, { updates }] of passes.slice(0, pass + 1).entries()) {
    for (const update of updates) sets.set(update.block, { ...update, changed: k === pass });
  }
  return sets;
}
