/** The entries of the menu "Add a step". The engine judges what is written. */

import type { Region, StepDescription } from "../../../wasm_bindings/src/index.ts";

/** The commonest steps, written for this region's own loops. */
export function suggestedSteps(
  region: Region | undefined,
  table: StepDescription[],
): { step: string; meaning: string }[] {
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
  const meaningOf = (step: string) => table.find(({ verb }) => step.startsWith(`${verb} `))?.summary ?? "";
  return steps.flatMap((step) => (step ? { step, meaning: meaningOf(step) } : []));
}
