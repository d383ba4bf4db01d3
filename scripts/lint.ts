/** Checks format, lint and types. The C++ checks need version 19 of the tools, as versions disagree. */

import { existsSync } from "node:fs";
import { readdir, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { emptyFolder, root } from "./cache.js";
import { buildIsl } from "./isl.js";
import { run, runTool, withProgress } from "./run.js";
import { toolchain } from "./toolchain.js";

async function cppFiles(): Promise<string[]> {
  const folders = ["bench", "cmake", "engine", "tests", "wasm_bindings"].filter((name) => existsSync(name));
  const listings = await Promise.all(
    folders.map(async (folder) =>
      (await readdir(folder, { recursive: true })).map((file) => join(folder, file)),
    ),
  );
  // The fuzzers' seeds are input for polyplay, not code of its own.
  return listings.flat().filter((file) => /\.(cpp|h)$/.test(file) && !file.startsWith("tests/fuzz/seeds/"));
}

/** As in the build, a stage is one translation unit: clang-tidy spends its time on the libraries' headers. */
async function unitsOf(files: string[]): Promise<string[]> {
  const groups = new Map<string, string[]>();
  for (const file of [...files].sort()) {
    const group = /^(tests\/)?engine\/[^/]+/.exec(file)?.[0] ?? file;
    groups.set(group, [...(groups.get(group) ?? []), file]);
  }
  const folder = await emptyFolder(join(root, "build/lint"));
  const write = async ([group, members]: [string, string[]]) => {
    const unit = join(folder, `${group.replace(/\W/g, "_")}.cpp`);
    const include = (file: string) =>
      `#include "${join(root, file)}"  // NOLINT(bugprone-suspicious-include)\n`;
    await writeFile(unit, members.map(include).join(""));
    return unit;
  };
  return Promise.all([...groups].map(write));
}

/** These files compile only for WebAssembly. */
const needsEmscripten = /wasm_bindings_(allocator|clock)_cpp/;

async function tidy(files: string[]) {
  const { env, jsonInclude } = await toolchain();
  const llvmInclude = (await run("llvm-config-19", ["--includedir"])).trim();
  const libraries = [join(await buildIsl("native"), "include"), jsonInclude, llvmInclude];
  const flags = [
    ...["-std=c++20", "-Wall", "-Wextra", "-Wno-missing-field-initializers"],
    ...["-Iengine", "-Itests/engine/support", `-DPOLYPLAY_ROOT="${root}"`],
    ...libraries.map((folder) => `-isystem${folder}`),
  ];
  const wasmFlags = (/^-target .*/m.exec(await run("em++", ["--cflags"], { env }))?.[0] ?? "").split(" ");
  const waiting = [...files];
  const findings: string[] = [];
  const work = async () => {
    for (let file = waiting.pop(); file; file = waiting.pop()) {
      const target = needsEmscripten.test(file) ? wasmFlags : [];
      await run("clang-tidy-19", ["--quiet", file, "--", ...flags, ...target]).catch((error) =>
        findings.push(error.message),
      );
    }
  };
  const count = () => `${files.length - waiting.length}/${files.length}`;
  await withProgress("clang-tidy", count, () =>
    Promise.all(Array.from({ length: availableParallelism() }, work)),
  );
  if (findings.length > 0) throw new Error(findings.join("\n"));
}

/** `paths` limits the C++ checks to the files that start with one of them. */
export async function lint(paths: string[]): Promise<void> {
  const files = (await cppFiles()).filter(
    (file) => paths.length === 0 || paths.some((at) => file.startsWith(at)),
  );
  const checks = [
    () => runTool("biome", ["ci", "--error-on-warnings"], { label: "Biome" }),
    () => runTool("tsc", [], { label: "tsc" }),
    () => run("clang-format-19", ["--dry-run", "--Werror", ...files], { label: "clang-format" }),
    async () => tidy(await unitsOf(files.filter((file) => file.endsWith(".cpp")))),
  ];
  const findings: string[] = [];
  for (const check of checks) await check().catch((error) => findings.push(error.message));
  if (findings.length > 0) throw new Error(findings.join("\n\n"));
  console.log("Format, lint and types are clean.");
}
