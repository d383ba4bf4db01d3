/**
 * Compiles the parts of LLVM that the module links, into the cache.
 *
 * LLVM's own CMake files supply the flags and the generated headers, but only the files listed in
 * engine/llvm/llvm-sources.txt are compiled: about a sixth of the libraries that they belong to.
 * An interrupted build goes on from the last file that it finished.
 */

import { readFile, rename, rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { basename, dirname, join } from "node:path";
import { emptyFolder, inCache, once, root } from "./cache.js";
import { download } from "./download.js";
import { run } from "./run.js";
import { toolchain } from "./toolchain.js";

const version = "19.1.7";
const debian = {
  file: `llvm-toolchain-19_${version}.orig.tar.xz`,
  sha256: "ae498f3bc58ae2d9f64ef5f0c035c4240152bf015a5b7738b15c22e93bdc97ce",
  debianSource: "llvm-toolchain-19",
};
const upstream = {
  file: `llvm-project-${version}.src.tar.xz`,
  sha256: "82401fea7b79d0078043f7598b835284d6650a75b93e64b6f761ea7b63097501",
  url: `https://github.com/llvm/llvm-project/releases/download/llvmorg-${version}/llvm-project-${version}.src.tar.xz`,
};

/** The rest of the archive is other projects and tests, ten times the size. */
const llvmParts = "CMakeLists.txt LICENSE.TXT cmake include lib projects resources runtimes tools utils";
const parts = ["cmake", ...llvmParts.split(" ").map((part) => `llvm/${part}`)];

const settings = [
  "-DCMAKE_BUILD_TYPE=MinSizeRel",
  "-DLLVM_TARGETS_TO_BUILD=",
  "-DLLVM_HOST_TRIPLE=wasm32-unknown-emscripten",
  ...["THREADS", "ZLIB", "ZSTD", "LIBXML2", "BACKTRACES", "CRASH_OVERRIDES", "PIC"].map(
    (feature) => `-DLLVM_ENABLE_${feature}=OFF`,
  ),
  ...["TESTS", "BENCHMARKS", "EXAMPLES", "DOCS", "TOOLS", "UTILS"].map(
    (part) => `-DLLVM_INCLUDE_${part}=OFF`,
  ),
];

export interface LlvmObjects {
  /** The `llvm` folder of the sources. */
  source: string;
  build: string;
  objects: string[];
  /** Changes whenever the objects must be compiled afresh. */
  recipe: string;
}

async function llvmSource(): Promise<string> {
  const folder = inCache("sources", `llvm-${version}`);
  await once("llvm-source", [version, ...parts].join("\n"), async () => {
    const archive = await download(debian, upstream);
    const top = archive.endsWith(debian.file)
      ? `llvm-toolchain-19_${version}`
      : `llvm-project-${version}.src`;
    const cwd = await emptyFolder(`${folder}.partial`);
    const how = { cwd, env: (await toolchain()).env, label: "Unpacking LLVM" };
    await run("cmake", ["-E", "tar", "xf", archive, ...parts.map((part) => `${top}/${part}`)], how);
    await rm(folder, { recursive: true, force: true });
    await rename(join(cwd, top), folder);
    await rm(cwd, { recursive: true });
  });
  return join(folder, "llvm");
}

/** `IR/Type.cpp` becomes `lib/IR/CMakeFiles/LLVMCore.dir/Type.cpp.o`. */
function objectOf(file: string): string {
  const folder = dirname(file);
  const library = { IR: "Core", "Transforms/Utils": "TransformUtils" }[folder] ?? folder;
  return `lib/${folder}/CMakeFiles/LLVM${library}.dir/${basename(file)}.o`;
}

export async function buildLlvmObjects(): Promise<LlvmObjects> {
  const { env, prefix } = await toolchain();
  const source = await llvmSource();
  const build = inCache("build", `llvm-${version}-wasm`);
  // Without conda's llvm-tblgen, LLVM builds its own with the machine's C++ compiler.
  const tableGen = prefix
    ? [`-DLLVM_TABLEGEN=${prefix}/bin/llvm-tblgen`, `-DLLVM_NATIVE_TOOL_DIR=${prefix}/bin`]
    : [];
  const compiler = /^\d[\d.]*/m.exec(await run("emcc", ["-dumpversion"], { env }))?.[0];
  const recipe = [version, compiler, ...settings, ...tableGen].join("\n");
  await once("llvm-configured", recipe, async () => {
    const args = ["cmake", "-G", "Ninja", source, ...settings, ...tableGen];
    await run("emcmake", args, {
      cwd: await emptyFolder(build),
      env,
      label: "Configuring LLVM (a few minutes)",
    });
  });

  const list = await readFile(join(root, "engine/llvm/llvm-sources.txt"), "utf8");
  const targets = (list.match(/^[^#\s]+/gm) ?? []).map(objectOf);
  await once("llvm-objects", [recipe, ...targets].join("\n"), async () => {
    const label = "Compiling LLVM (once, for some minutes)";
    await run("ninja", [`-j${availableParallelism()}`, ...targets], { cwd: build, env, label });
  });
  return { source, build, objects: targets.map((target) => join(build, target)), recipe };
}
