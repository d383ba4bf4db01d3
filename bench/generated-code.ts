/** The speed of the C that `auto` generates, beside the best that a compiler makes of the original. */

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { emptyFolder, root } from "../scripts/cache.js";
import { run } from "../scripts/run.js";
import { resolveTarget } from "../wasm_bindings/src/cli/target.js";
import { createEngine } from "../wasm_bindings/src/node.js";
import { succeeded } from "./engine.js";
import { driverFor, type Kernel, kernels } from "./kernels.js";
import { inTurn, timeOf } from "./programs.js";
import { type Finding, geometricMean, milliseconds, printTable, timed, times } from "./report.js";

const engine = createEngine({ timeout: Number.POSITIVE_INFINITY });
const optimised = ["-O3", "-march=native", "-fno-math-errno"];
const smallSizes = [8, 16, 32, 64];

/** A compiler, the text of the kernel, and further flags. */
type Build = [compiler: string, text: string, ...flags: string[]];

async function autoFor({ source }: Kernel, threads: number, fallback: "trap" | "original") {
  const emit = threads > 1 ? "openmp" : "c";
  const request = { source, steps: "auto", fallback, emit, target: resolveTarget("native") } as const;
  return succeeded(await engine.codegen(request)).code ?? "";
}

/** Resolves to the objects' names. */
async function compile(cwd: string, builds: Build[], threads: number): Promise<string[][]> {
  const objects: string[][] = [];
  for (const [k, [compiler, text, ...flags]] of builds.entries()) {
    const common = [...optimised, ...(threads > 1 ? ["-fopenmp"] : [])];
    await writeFile(join(cwd, "kernel.c"), text);
    await run(compiler, [...common, ...flags, "-w", "-c", "kernel.c", "-o", `${k}.o`], { cwd });
    objects.push([compiler, ...common, `${k}.o`, ...flags.filter((flag) => flag.startsWith("-l"))]);
  }
  return objects;
}

/** Each object's least time under the driver, and the hash of its results. */
async function measure(cwd: string, objects: string[][], driver: string, threads: number) {
  await writeFile(join(cwd, "driver.c"), driver);
  await run("gcc", ["-O2", "-w", "-c", "driver.c"], { cwd });
  for (const [k, [compiler, ...parts]] of objects.entries())
    await run(compiler, ["driver.o", ...parts, "-lm", "-o", `program${k}`], { cwd });
  const count = String(threads);
  const env = {
    ...process.env,
    OMP_NUM_THREADS: count,
    OPENBLAS_NUM_THREADS: count,
    OPENBLAS_CORETYPE: undefined,
  };
  return inTurn(objects.map((_, k) => () => timeOf(cwd, `./program${k}`, [], env)));
}

async function measureKernel(cwd: string, kernel: Kernel, threads: number) {
  const { name, source, sizes, blas } = kernel;
  let code = "";
  const choosing = await timed(async () => {
    code = await autoFor(kernel, threads, "trap");
  });
  const polly = ["-mllvm", "-polly", ...(threads > 1 ? ["-mllvm", "-polly-parallel"] : [])];
  const library = `#include <cblas.h>\n${/void kernel\([^{]*\{/.exec(source)?.[0]} ${blas}; }\n`;
  const builds: Build[] = [
    ["gcc", source],
    ["clang-19", source],
    ["clang-19", source, ...polly],
    ["gcc", code],
    ["clang-19", code],
    ...(blas ? [["gcc", library, "-lopenblas"] satisfies Build] : []),
  ];
  const driver = driverFor(source, sizes, 1);
  const all = (await measure(cwd, await compile(cwd, builds, threads), driver, threads)).map(
    ({ time }) => time,
  );

  const exact = [source, code].map((text): Build => ["gcc", text, "-ffp-contract=off"]);
  const small = driverFor(source, kernel.smallSizes, 1);
  const [before, after] = await measure(cwd, await compile(cwd, exact, threads), small, threads);
  if (before.hash !== after.hash) throw new Error(`\`auto\` changed the result of ${name}.`);

  const auto = Math.min(all[3], all[4]);
  return {
    name,
    choosing,
    originals: all.slice(0, 3),
    auto,
    gain: Math.min(...all.slice(0, 3)) / auto,
    blas: all.at(5),
  };
}

const percent = (share: number) => `${Math.round(100 * share)}%`;

async function againstCompilers(some: Kernel[], threads: number, leastShare: number) {
  const cwd = await emptyFolder(join(root, "build/bench/c"));
  const rows = [];
  for (const kernel of some) rows.push(await measureKernel(cwd, kernel, threads));
  printTable(
    `Generated C on ${threads === 1 ? "one thread" : `${threads} threads`}, in ms`,
    ["Kernel", "gcc", "clang", "Polly", "`auto`", "Over the best", "OpenBLAS"],
    rows.map(({ name, originals, auto, gain, blas }) => [
      name,
      ...[...originals, auto].map(milliseconds),
      times(gain),
      blas ? milliseconds(blas) : "",
    ]),
  );
  const share = geometricMean(rows.flatMap(({ auto, blas }) => (blas ? [blas / auto] : [])));
  const finding: Finding = {
    measure: `share of OpenBLAS's speed on products, ${threads === 1 ? "one thread" : `${threads} threads`}`,
    goal: `≥ ${percent(leastShare)}`,
    found: percent(share),
    holds: share >= leastShare,
  };
  return { rows, finding };
}

export async function onOneThread(): Promise<Finding[]> {
  const { rows, finding } = await againstCompilers(kernels, 1, 0.8);
  const mean = geometricMean(rows.map(({ gain }) => gain));
  const worst = Math.min(...rows.map(({ gain }) => gain));
  const slowest = Math.max(...rows.map(({ choosing }) => choosing)) / 1000;
  return [
    {
      measure: "speed over the best baseline, geometric mean",
      goal: "≥ 6×",
      found: times(mean),
      holds: mean >= 6,
    },
    { measure: "the same, worst kernel", goal: "≥ 0.95×", found: times(worst), holds: worst >= 0.95 },
    finding,
    {
      measure: "`auto`'s own time, worst kernel",
      goal: "≤ 3 s",
      found: `${slowest.toFixed(1)} s`,
      holds: slowest <= 3,
    },
  ];
}

export async function onTwoThreads(): Promise<Finding[]> {
  const products = kernels.filter(({ blas }) => blas);
  return [(await againstCompilers(products, 2, 0.7)).finding];
}

export async function atSmallSizes(): Promise<Finding[]> {
  const cwd = await emptyFolder(join(root, "build/bench/c"));
  const rows = [];
  for (const kernel of kernels) {
    const code = await autoFor(kernel, 1, "original");
    const builds = [kernel.source, code].flatMap((text) =>
      ["gcc", "clang-19"].map((name): Build => [name, text]),
    );
    const objects = await compile(cwd, builds, 1);
    const ratios = [];
    for (const size of smallSizes) {
      const values = Object.fromEntries(Object.keys(kernel.sizes).map((name) => [name, size]));
      const driver = driverFor(kernel.source, values, 20, size < 32 ? 40 : 1);
      const [a, b, c, d] = (await measure(cwd, objects, driver, 1)).map(({ time }) => time);
      ratios.push(Math.min(c, d) / Math.min(a, b));
    }
    rows.push({ name: kernel.name, ratios });
  }
  printTable(
    "Time of generated C over the original's, at small sizes",
    ["Kernel", ...smallSizes.map(String)],
    rows.map(({ name, ratios }) => [name, ...ratios.map(times)]),
  );
  const worst = Math.max(...rows.flatMap(({ ratios }) => ratios));
  return [
    {
      measure: "time over the original's at sizes of 8 to 64, worst",
      goal: "≤ 1.10×",
      found: times(worst),
      holds: worst <= 1.1,
    },
  ];
}
