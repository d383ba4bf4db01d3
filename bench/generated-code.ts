/** The speed of the C that `auto` generates, and of kernels that the engine compiles to wasm. */

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { emptyFolder, root } from "../scripts/cache.js";
import { run } from "../scripts/run.js";
import { toolchain } from "../scripts/toolchain.js";
import { createEngine } from "../wasm_bindings/src/node.js";
import { succeeded } from "./engine.js";
import { driverFor, kernels } from "./kernels.js";
import { type Finding, geometricMean, least, milliseconds, printTable, timed, times } from "./report.js";

const engine = createEngine({ timeout: Number.POSITIVE_INFINITY });

async function timeOf(cwd: string, command: string, args: string[] = []) {
  const [seconds, hash] = (await run(command, args, { cwd })).trim().split(" ");
  return { time: Number(seconds) * 1000, hash };
}

export async function againstPolly(): Promise<Finding[]> {
  const cwd = await emptyFolder(join(root, "build/bench/c"));
  const rows = [];
  for (const { name, source, sizes } of kernels) {
    const { code = "" } = succeeded(await engine.codegen({ source, steps: "auto", fallback: "trap" }));
    await writeFile(join(cwd, "driver.c"), driverFor(source, sizes, 3));
    await run("clang-19", ["-O2", "-c", "driver.c"], { cwd });
    const measure = async (text: string, ...flags: string[]) => {
      await writeFile(join(cwd, "kernel.c"), text);
      await run("clang-19", ["-O3", ...flags, "kernel.c", "driver.o", "-lm", "-o", "kernel"], { cwd });
      return timeOf(cwd, "./kernel");
    };
    const plain = await measure(source);
    const polly = await measure(source, "-mllvm", "-polly");
    const auto = await measure(code);
    if (auto.hash !== plain.hash) throw new Error(`\`auto\` changed the result of ${name}.`);
    rows.push({ name, plain: plain.time, polly: polly.time, auto: auto.time });
  }
  printTable(
    "Generated C, in ms",
    ["Kernel", "`-O3`", "Polly", "`auto`", "Speed-up over `-O3`", "Over Polly"],
    rows.map(({ name, plain, polly, auto }) => [
      name,
      ...[plain, polly, auto].map(milliseconds),
      times(plain / auto),
      times(polly / auto),
    ]),
  );
  const overPolly = geometricMean(rows.map(({ polly, auto }) => polly / auto));
  const worst = Math.max(...rows.map(({ plain, auto }) => auto / plain));
  return [
    {
      measure: "speed of `auto`'s C over Polly's, geometric mean",
      goal: "≥ 1.25×",
      found: times(overPolly),
      holds: overPolly >= 1.25,
    },
    {
      measure: "time of `auto`'s C over `-O3`'s, worst kernel",
      goal: "≤ 1.10×",
      found: times(worst),
      holds: worst <= 1.1,
    },
  ];
}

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
    // Without this flag `main` never leaves the quick translation that it starts in.
    const emcc = (await timeOf(cwd, process.execPath, ["--no-liftoff", "kernel.cjs"])).time;
    const { cost = Number.NaN } = succeeded(
      await engine.measure({ source, parameters, objective: "time", repeats: 12 }),
    );
    const simulated = await least(2, () =>
      timed(() => engine.measure({ source, parameters, objective: "misses" })),
    );
    rows.push({ name, emcc, own: cost * 1000, simulated });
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
