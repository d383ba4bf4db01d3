/** `npm run bench [-- NAME…]`: measures each goal beside its baseline, and prints tables in Markdown. */

import { againstNative, changedTileSize, manyNests, memoryAfterEdits } from "./engine-speed.js";
import { atSmallSizes, onOneThread, onTwoThreads } from "./generated-code.js";
import { limits } from "./limits.js";
import { keystrokes } from "./page.js";
import { realCode } from "./real-code.js";
import { type Finding, printTable } from "./report.js";
import { runsInWasm } from "./wasm-kernels.js";

const benchmarks: Record<string, () => Promise<Finding[]>> = {
  code: onOneThread,
  threads: onTwoThreads,
  small: atSmallSizes,
  native: againstNative,
  cached: changedTileSize,
  page: keystrokes,
  wasm: runsInWasm,
  memory: memoryAfterEdits,
  nests: manyNests,
  real: realCode,
  limits,
};

export async function bench(names: string[]): Promise<void> {
  const all = Object.keys(benchmarks);
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) throw new Error(`There is no benchmark \`${unknown}\`; there are ${all.join(", ")}.`);
  const findings: Finding[] = [];
  for (const name of names.length > 0 ? names : all) findings.push(...(await benchmarks[name]()));
  printTable(
    "Goals",
    ["Measure", "Goal", "Found", "Holds"],
    findings.map(({ measure, goal, found, holds }) => [measure, goal, found, holds ? "yes" : "no"]),
  );
}
