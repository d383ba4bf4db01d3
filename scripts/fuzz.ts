/** Builds the libFuzzer targets of tests/fuzz under the sanitizers, and runs each in turn. */

import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { emptyFolder, root } from "./cache.js";
import { configure } from "./engine.js";
import { findProgram, run } from "./run.js";
import { nativeToolchain } from "./toolchain.js";

const sources = join(root, "tests/fuzz");

async function textsEndingIn(extension: string): Promise<string[]> {
  const texts: string[] = [];
  for (const from of [join(sources, "seeds"), join(root, "examples/gallery")]) {
    const names = (await readdir(from)).filter((name) => name.endsWith(extension) && name !== "index.json");
    for (const name of names.sort()) texts.push(await readFile(join(from, name), "utf8"));
  }
  return texts;
}

interface Target {
  program: string;
  flags: string[];
  /** How many inputs `--quick` tries. */
  quickRuns: number;
  seeds(): Promise<string[]>;
}

const targets: Record<string, Target> = {
  c: {
    program: "fuzz-readers",
    flags: [`-dict=${sources}/c.dict`],
    quickRuns: 10_000,
    seeds: () => textsEndingIn(".c"),
  },
  cpp: {
    program: "fuzz-readers",
    flags: [`-dict=${sources}/cpp.dict`],
    quickRuns: 10_000,
    seeds: () => textsEndingIn(".cpp"),
  },
  json: { program: "fuzz-readers", flags: [], quickRuns: 10_000, seeds: () => textsEndingIn(".json") },
  mlir: {
    program: "fuzz-readers",
    flags: [`-dict=${sources}/mlir.dict`],
    quickRuns: 5000,
    seeds: () => textsEndingIn(".mlir"),
  },
  "mlir-code": {
    program: "fuzz-forms",
    flags: [`-dict=${sources}/mlir.dict`],
    quickRuns: 300,
    seeds: () => textsEndingIn(".mlir"),
  },
  jscop: { program: "fuzz-forms", flags: [], quickRuns: 1000, seeds: () => textsEndingIn(".jscop") },
  steps: {
    program: "fuzz-steps",
    flags: ["-max_len=400"],
    quickRuns: 1000,
    seeds: async () => (await textsEndingIn(".txt")).flatMap((text) => text.trim().split("\n")),
  },
};

/** Resolves to the build folder. */
async function buildTargets(programs: string[]): Promise<string> {
  const clang = findProgram("clang++-19", "clang++");
  if (!clang)
    throw new Error("Install Clang with its sanitizers; on Debian, clang-19 and libclang-rt-19-dev.");
  const folder = await configure("fuzz", ["-DPOLYPLAY_FUZZ=ON", `-DCMAKE_CXX_COMPILER=${clang}`]);
  const { env } = await nativeToolchain();
  const flags = ["-C", folder, `-j${availableParallelism()}`];
  await run("ninja", [...flags, ...programs], { env, label: "Compiling the fuzz targets" });
  return folder;
}

/**
 * Each corpus grows from run to run, but `--quick` starts from the seeds and draws the same random numbers.
 * A finding stops the run, and its input is saved beside the corpus.
 */
export async function fuzz(args: string[]): Promise<void> {
  const options = { seconds: { type: "string", default: "1200" }, quick: { type: "boolean" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (!/^[1-9]\d*$/.test(values.seconds)) throw new Error("Give --seconds a number.");
  const all = Object.keys(targets);
  const names = positionals.length > 0 ? positionals : all;
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) throw new Error(`There is no fuzz target \`${unknown}\`; there are ${all.join(", ")}.`);

  const folder = await buildTargets(names.map((name) => targets[name].program));
  for (const name of names) {
    const { program, flags, quickRuns, seeds } = targets[name];
    const corpus = join(folder, `corpus-${values.quick ? "quick" : name}`);
    await (values.quick ? emptyFolder(corpus) : mkdir(corpus, { recursive: true }));
    for (const [k, seed] of (await seeds()).entries()) await writeFile(join(corpus, `seed-${k}`), seed);
    // Compared values include addresses, which differ from run to run.
    const length = values.quick
      ? [
          `-runs=${quickRuns}`,
          "-seed=1",
          "-use_cmp=0",
          "-reload=0",
          "-verbosity=0",
          "-print_funcs=0",
          "-print_final_stats=1",
        ]
      : [`-max_total_time=${values.seconds}`];
    const common = [...length, "-timeout=120", `-artifact_prefix=${folder}/${name}-`];
    const env = { ...process.env, FUZZ_FORM: name };
    await run(join(folder, program), [...common, ...flags, corpus], { env, loud: true });
  }
}
