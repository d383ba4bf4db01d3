/** Finds or installs the compilers: Emscripten for the product, and a native one for the engine's tests. */

import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { emptyFolder, exclusively, inCache, once, root } from "./cache.js";
import { download, unpack } from "./download.js";
import { findProgram, isProgram, run } from "./run.js";

export interface Toolchain {
  /** Has emcc, cmake, ninja and make on its PATH. */
  env: NodeJS.ProcessEnv;
  /** The conda environment. Absent under the user's own Emscripten SDK. */
  prefix?: string;
  /** Holds nlohmann/json.hpp and nothing else. */
  jsonInclude: string;
}

export interface NativeToolchain {
  /** Has cc, c++, cmake, ninja and make on its PATH. */
  env: NodeJS.ProcessEnv;
  cmakeArgs: string[];
}

const archiver = process.platform === "linux" ? ["binutils=2"] : [];
const nativePackages = ["c-compiler=2", "cxx-compiler=2", "gtest=1", ...archiver];

function memoized<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

/** A shell's `conda` or `micromamba` is often a function, which leaves its program's path in a variable. */
function findConda(): string | undefined {
  const { MAMBA_EXE = "", CONDA_EXE = "" } = process.env;
  return findProgram("micromamba", "mamba", "conda") ?? [MAMBA_EXE, CONDA_EXE].find(isProgram);
}

async function condaEnvironment(name: string, packages: string[], label: string, advice: string) {
  const prefix = inCache(name);
  await once(name, packages.join(" "), async () => {
    const conda = findConda();
    if (!conda) throw new Error(advice);
    await rm(prefix, { recursive: true, force: true });
    const channel = ["--override-channels", "--channel", "conda-forge"];
    await run(conda, ["create", "--yes", "--prefix", prefix, ...channel, ...packages], { label });
  });
  return prefix;
}

function withPath(...folders: (string | undefined)[]): NodeJS.ProcessEnv {
  return { ...process.env, PATH: folders.filter(Boolean).join(delimiter) };
}

async function ownEmscripten(): Promise<Toolchain> {
  const missing = ["cmake", "ninja", "make"].filter((name) => !findProgram(name));
  if (missing.length > 0) throw new Error(`Install ${missing.join(" and ")}, or else micromamba.`);
  const folder = inCache("sources/json-3.12.0");
  const archive = {
    file: "json-3.12.0.tar.xz",
    sha256: "42f6e95cad6ec532fd372391373363b62a14af6d771056dbfc86160e6dfff7aa",
    url: "https://github.com/nlohmann/json/releases/download/v3.12.0/json.tar.xz",
  };
  await once("json", archive.sha256, async () => unpack(await download(archive), folder, process.env));
  return { env: process.env, jsonInclude: join(folder, "include") };
}

/** The pinned environment.yml, or an activated Emscripten SDK where there is no conda. */
export const toolchain = memoized(async (): Promise<Toolchain> => {
  if (/\s/.test(inCache())) {
    throw new Error("isl cannot be built in a path with spaces; set POLYPLAY_CACHE to a folder without any.");
  }
  if (!findConda() && findProgram("emcc")) return ownEmscripten();

  const pins = await readFile(join(root, "environment.yml"), "utf8");
  const packages = [...pins.matchAll(/^ +- (\S+=\S+)$/gm)].map((match) => match[1]);
  const advice = "Install micromamba, mamba or conda, or activate an Emscripten SDK.";
  const prefix = await condaEnvironment("toolchain", packages, "Installing Emscripten", advice);
  // A user's own SDK must not leak into the pinned one.
  const inherited = Object.entries(withPath(join(prefix, "bin"), process.env.PATH));
  const env = Object.fromEntries(inherited.filter(([name]) => !/^(EMSDK|EM_)/.test(name)));

  // The environment's other headers are the host's, and must stay off the wasm include path.
  const jsonInclude = inCache("include");
  await once("include", packages.join(" "), async () => {
    await emptyFolder(jsonInclude);
    await cp(join(prefix, "include/nlohmann"), join(jsonInclude, "nlohmann"), { recursive: true });
  });
  return { env, prefix, jsonInclude };
});

export async function emscriptenSetting(name: "BINARYEN_ROOT" | "EMSCRIPTEN_ROOT"): Promise<string> {
  const output = await run("em-config", [name], { env: (await toolchain()).env });
  return output.split("\n").find((line) => line.startsWith("/")) ?? "";
}

/** The program through which the tests drive Firefox. Debian has no package of it. */
export async function geckodriver(): Promise<string> {
  const install = () =>
    condaEnvironment(
      "geckodriver",
      ["geckodriver"],
      "Installing geckodriver",
      "Install geckodriver, or else micromamba.",
    );
  return findProgram("geckodriver") ?? join(await install(), "bin/geckodriver");
}

async function systemCompilesTests(): Promise<boolean> {
  const cwd = await emptyFolder(join(root, "build/probe"));
  await writeFile(join(cwd, "probe.cpp"), "#include <gtest/gtest.h>\n#include <span>\nstd::span<int> s;\n");
  const args = ["-std=c++20", "probe.cpp", "-lgtest_main", "-lgtest", "-pthread"];
  return run(process.env.CXX ?? "c++", args, { cwd }).then(
    () => true,
    () => false,
  );
}

/** The system's compiler if it has C++20 and GoogleTest, and else both from conda-forge. */
export const nativeToolchain = memoized(async (): Promise<NativeToolchain> => {
  const { prefix } = await toolchain();
  const buildTools = prefix && join(prefix, "bin");
  if (await exclusively("the compiler check", systemCompilesTests)) {
    const { CC = "cc", CXX = "c++" } = process.env;
    return { env: { ...withPath(process.env.PATH, buildTools), CC, CXX }, cmakeArgs: [] };
  }
  const advice = "Install a C++20 compiler and GoogleTest, or else micromamba.";
  const native = await condaEnvironment("native", nativePackages, "Installing a C++ compiler", advice);
  const bin = join(native, "bin");
  return {
    env: { ...withPath(bin, process.env.PATH, buildTools), CC: join(bin, "cc"), CXX: join(bin, "c++") },
    cmakeArgs: [`-DCMAKE_PREFIX_PATH=${native}`, `-DCMAKE_BUILD_RPATH=${native}/lib`],
  };
});
