/** Rewrites a kernel under a random script that the engine judges legal. */

import { createEngine } from "../../wasm_bindings/src/node.js";
import type { CodegenRequest } from "../../wasm_bindings/src/protocol.js";
import { withoutBypass } from "./harness.js";
import type { Random, randomStep } from "./random-kernel.js";

/** `code` is absent if the engine declines the kernel for a reason that it states. Its bugs go to `faults`. */
export async function rewriteAtRandom(
  random: Random,
  request: CodegenRequest,
  nextStep: typeof randomStep,
  label: string,
  faults: string[],
): Promise<{ title: string; steps: string; code?: string }> {
  const engine = createEngine();
  const titleOf = (steps: string) => `${label}, steps "${steps}"`;
  const ask = async <T extends { diagnostics: { code: string }[] }>(steps: string, answer: Promise<T>) => {
    const result = await answer;
    if (result.diagnostics.some(({ code }) => code === "internal-error" || code === "crash"))
      faults.push(`${titleOf(steps)}: ${JSON.stringify(result.diagnostics)}\n${request.source}`);
    return result;
  };
  const analyze = (steps: string) => ask(steps, engine.analyze({ ...request, steps, code: false }));

  let steps = "";
  let loops = (await analyze(steps)).regions[0]?.loops ?? [];
  for (let attempt = 0, kept = 0; attempt < 6 && kept < 3 && loops.length > 0; attempt++) {
    const longer = `${steps}${steps && "; "}${nextStep(random, loops)}`;
    const result = await analyze(longer);
    if (result.status !== 0) continue;
    [steps, loops, kept] = [longer, result.regions[0]?.loops ?? [], kept + 1];
  }
  const { code } = await ask(
    steps,
    withoutBypass({ emit: random.pick("c", "openmp"), ...request, steps }, engine),
  );
  return { title: titleOf(steps), steps, code };
}
