/** What the steps box knows of the verbs, for completion and for its menu. The engine judges what is written. */

import type { Region } from "../../../wasm_bindings/src/protocol.ts";

export interface Verb {
  readonly meaning: string;
  readonly keys: readonly string[];
  /** What it names, if not loops. */
  readonly names?: "statements" | "scalars" | "nothing";
}

export const verbs: Record<string, Verb> = {
  tile: { meaning: "Run the iterations block by block", keys: ["size", "origin", "as"] },
  interchange: { meaning: "Swap two loops", keys: [] },
  skew: { meaning: "Add a multiple of an outer loop to an inner one", keys: ["by", "factor"] },
  reverse: { meaning: "Run a loop backwards", keys: [] },
  shift: { meaning: "Run a loop's statements some iterations later", keys: ["by"] },
  fuse: { meaning: "Join two adjacent loops", keys: [] },
  distribute: { meaning: "Split a loop's body into separate loops", keys: ["after", "as"] },
  parallel: { meaning: "Run a loop's iterations at once", keys: ["reduce"] },
  vectorize: { meaning: "Mark a loop for SIMD", keys: ["reduce"] },
  wavefront: { meaning: "Sweep diagonals, each in parallel", keys: [] },
  auto: { meaning: "Let the engine choose order and tiles", keys: ["tile"], names: "nothing" },
  matrix: { meaning: "Apply a unimodular matrix to loops", keys: ["by"] },
  move: { meaning: "Reorder sibling statements or loops", keys: ["before"], names: "statements" },
  expand: { meaning: "Give each iteration its own copy of a scalar", keys: [], names: "scalars" },
  cut: { meaning: "Split a loop's range in two", keys: ["at", "as"] },
  peel: { meaning: "Take the first or last iterations out", keys: ["first", "last"] },
  coalesce: { meaning: "Flatten a nest into one loop", keys: ["as"] },
  unroll: { meaning: "Write out copies of a loop's body", keys: ["factor", "where"] },
  jam: { meaning: "Unroll an outer loop into the inner one", keys: ["factor"] },
  promote: { meaning: "Keep reused array elements in variables", keys: [] },
  separate: { meaning: "Split a loop to remove its guards", keys: ["where"] },
  atomic: { meaning: "Keep one loop, with guards inside", keys: ["where"] },
  isolate: { meaning: "Set full tiles apart from partial ones", keys: ["where"] },
  schedule: { meaning: "Give any isl schedule", keys: [], names: "nothing" },
};

/** The commonest steps, written for this region's own loops. */
export function suggestedSteps(region: Region | undefined): { step: string; meaning: string }[] {
  const loops = region?.loops ?? [];
  const plain = loops.filter((loop) => !loop.tile);
  const inner = plain.find((loop) => plain.some(({ id }) => id === loop.parent));
  const [i, j] = [(plain.find(({ id }) => id === inner?.parent) ?? plain[0])?.reference, inner?.reference];
  const next = plain.find(
    (loop, k) => k > 0 && plain.slice(0, k).some(({ parent }) => parent === loop.parent),
  );
  const previous =
    next && plain.slice(0, plain.indexOf(next)).findLast(({ parent }) => parent === next.parent);
  const shared = plain.find((loop) => loop.statements.length > 1);
  const steps = [
    i && `tile ${j ? `${i} ${j}` : i} size=4`,
    j && `interchange ${i} ${j}`,
    j && `skew ${j} by=${i} factor=1`,
    i && `reverse ${j ?? i}`,
    previous && `fuse ${previous.reference} ${next.reference}`,
    shared && `distribute ${shared.reference}`,
    i && `parallel ${loops.find((loop) => loop.parallel)?.reference ?? i}`,
    j && `wavefront ${i} ${j}`,
    i && `unroll ${j ?? i} factor=2`,
    "auto tile=4",
  ];
  return steps.flatMap((step) =>
    step ? { step, meaning: verbs[step.split(" ")[0] ?? ""]?.meaning ?? "" } : [],
  );
}
