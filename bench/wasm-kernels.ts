/** The speed of kernels that the engine compiles to wasm. */

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { emptyFolder, root } from "../scripts/cache.js";
import { run } from "../scripts/run.js";
import { toolchain } from "../scripts/toolchain.js";
import { createEngine } from "../wasm_bindings/src/node.js";
import { succeeded } from "./engine.js";
import { driverFor, kernels } from "./kernels.js";
import { inTurn, timeOf } from "./programs.js";
import { type Finding, geometricMean, milliseconds, printTable, timed, times } from "./report.js";

const engine = createEngine({ timeout: Number.POSITIVE_INFINITY });

export async function runsInWasm(): Promise<Finding[]> {
  const cwd = await emptyFolder(join(root, "build/bench/wasm"));
  const { env } = await toolchain();
  const rows = [];
  for (const { name, source, smallSizes: parameters } of kernels) {
    await writeFile(join(cwd, "driver.c"), driverFor(source, parameters, 12));
    await writeFile(join(cwd, "kernel.c"), source);
    await run("emcc", ["-O2", "-sALLOW_MEMORY_GROWTH", "kernel.c", "driver.c", "-o", "kernel.cjs"], {
      cwd,
      env,
    });
    const [emcc, own, simulated] = await inTurn<{ time: number }>([
      // Without this flag `main` never leaves the quick translation that it starts in.
      () => timeOf(cwd, process.execPath, ["--no-liftoff", "kernel.cjs"]),
      async () => {
        const result = await engine.measure({ source, parameters, objective: "time", repeats: 12 });
        return { time: (succeeded(result).cost ?? Number.NaN) * 1000 };
      },
      async () => ({ time: await timed(() => engine.measure({ source, parameters, objective: "misses" })) }),
    ]);
    rows.push({ name, emcc: emcc.time, own: own.time, simulated: simulated.time });
  }
  printTable(
    "Kernels in wasm, in ms",
    ["Kernel", "`emcc -O2`", "polyplay", "Ratio", "Simulated", "Over a run"],
    rows.map(({ name, emcc, own, simulated }) => [
      name,
      milliseconds(emcc),
      milliseconds(own),
      times(own / emcc),
      milliseconds(simulated),
      times(simulated / own),
    ]),
  );
  const finding = (measure: string, ratios: number[], most: number): Finding => ({
    measure: `${measure}, geometric mean and worst`,
    goal: `≤ ${most}×`,
    found: `${times(geometricMean(ratios))}, ${times(Math.max(...ratios))}`,
    holds: Math.max(...ratios) <= most,
  });
  return [
    finding(
      "a kernel in wasm over `emcc -O2`",
      rows.map(({ emcc, own }) => own / emcc),
      1.5,
    ),
    finding(
      "simulating one level over running",
      rows.map(({ own, simulated }) => simulated / own),
      30,
    ),
  ];
}
