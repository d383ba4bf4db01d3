/** Builds the libFuzzer targets of tests/fuzz under the sanitizers, and runs each in turn. */

import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root } from "./cache.js";
import { buildIsl } from "./isl.js";
import { findProgram, run } from "./run.js";
import { nativeToolchain, toolchain } from "./toolchain.js";

const folder = join(root, "build/fuzz");
const sources = join(root, "tests/fuzz");

async function textsEndingIn(extension: string): Promise<string[]> {
  const texts: string[] = [];
  for (const from of [join(sources, "seeds"), join(root, "examples/gallery")]) {
    const names = (await readdir(from)).filter((name) => name.endsWith(extension) && name !== "index.json");
    for (const name of names.sort()) texts.push(await readFile(join(from, name), "utf8"));
  }
  return texts;
}

const targets: Record<string, { program: string; flags: string[]; seeds(): Promise<string[]> }> = {
  c: { program: "fuzz-readers", flags: [`-dict=${sources}/c.dict`], seeds: () => textsEndingIn(".c") },
  json: { program: "fuzz-readers", flags: [], seeds: () => textsEndingIn(".json") },
  steps: {
    program: "fuzz-steps",
    flags: ["-max_len=400"],
    seeds: async () => (await textsEndingIn(".txt")).flatMap((text) => text.trim().split("\n")),
  },
};

async function buildTargets(programs: string[]) {
  const clang = findProgram("clang++-19", "clang++");
  if (!clang)
    throw new Error("Install Clang with its sanitizers; on Debian, clang-19 and libclang-rt-19-dev.");
  const { env } = await nativeToolchain();
  const settings = [
    ...["-DCMAKE_UNITY_BUILD=ON", "-DPOLYPLAY_FUZZ=ON", `-DCMAKE_CXX_COMPILER=${clang}`],
    `-DISL_PREFIX=${await buildIsl("native")}`,
    `-DJSON_INCLUDE_DIR=${(await toolchain()).jsonInclude}`,
  ];
  await run("cmake", ["-S", root, "-B", folder, "-G", "Ninja", ...settings], { env });
  await run("ninja", ["-C", folder, ...programs], { env, label: "Compiling the fuzz targets" });
}

/** Each corpus grows from run to run. A finding stops the run, and its input is saved beside the corpus. */
export async function fuzz(args: string[]): Promise<void> {
  const options = { seconds: { type: "string", default: "1200" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (!/^[1-9]\d*$/.test(values.seconds)) throw new Error("Give --seconds a number.");
  const all = Object.keys(targets);
  const names = positionals.length > 0 ? positionals : all;
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) throw new Error(`There is no fuzz target \`${unknown}\`; there are ${all.join(", ")}.`);

  await buildTargets(names.map((name) => targets[name].program));
  for (const name of names) {
    const { program, flags, seeds } = targets[name];
    const corpus = join(folder, `corpus-${name}`);
    await mkdir(corpus, { recursive: true });
    for (const [k, seed] of (await seeds()).entries()) await writeFile(join(corpus, `seed-${k}`), seed);
    const common = [
      `-max_total_time=${values.seconds}`,
      "-timeout=120",
      `-artifact_prefix=${folder}/${name}-`,
    ];
    const env = { ...process.env, FUZZ_FORM: name };
    await run(join(folder, program), [...common, ...flags, corpus], { env, loud: true });
  }
}
