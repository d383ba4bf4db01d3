/** The speed of the C that `auto` generates, and of kernels that the engine compiles to wasm. */

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { emptyFolder, root } from "../scripts/cache.js";
import { run } from "../scripts/run.js";
import { toolchain } from "../scripts/toolchain.js";
import { createEngine } from "../wasm_bindings/src/node.js";
import { succeeded } from "./engine.js";
import { driverFor, kernels } from "./kernels.js";
import { type Finding, geometricMean, milliseconds, printTable, timed, times } from "./report.js";

const engine = createEngine({ timeout: Number.POSITIVE_INFINITY });

const rounds = 4;

async function timeOf(cwd: string, command: string, args: string[] = []) {
  const [seconds, hash] = (await run(command, args, { cwd })).trim().split(" ");
  return { time: Number(seconds) * 1000, hash };
}

/** Each one's quickest of several rounds. Taking turns spreads a change in the machine's load over all. */
async function inTurn<T extends { time: number }>(measures: (() => Promise<T>)[]): Promise<T[]> {
  const best: T[] = [];
  for (let round = 0; round < rounds; round++) {
    for (const [k, measure] of measures.entries()) {
      const found = await measure();
      if (round === 0 || found.time < best[k].time) best[k] = found;
    }
  }
  return best;
}

export async function againstPolly(): Promise<Finding[]> {
  const cwd = await emptyFolder(join(root, "build/bench/c"));
  const rows = [];
  for (const { name, source, sizes } of kernels) {
    const { code = "" } = succeeded(await engine.codegen({ source, steps: "auto", fallback: "trap" }));
    await writeFile(join(cwd, "driver.c"), driverFor(source, sizes, 1));
    await run("clang-19", ["-O2", "-c", "driver.c"], { cwd });
    const builds = { plain: [source], auto: [code], polly: [source, "-mllvm", "-polly"] };
    for (const [program, [text, ...flags]] of Object.entries(builds)) {
      await writeFile(join(cwd, "kernel.c"), text);
      await run("clang-19", ["-O3", ...flags, "kernel.c", "driver.o", "-lm", "-o", program], { cwd });
    }
    const [plain, auto, polly] = await inTurn(
      Object.keys(builds).map((program) => () => timeOf(cwd, `./${program}`)),
    );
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
