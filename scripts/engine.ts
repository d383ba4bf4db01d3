/** Builds the engine with CMake: to dist/wasm for the product, and to build/native for its tests. */

import { readFile, stat, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { emptyFolder, exclusively, replaceFile, root } from "./cache.js";
import { reorderFunctions } from "./function-order.js";
import { buildIsl } from "./isl.js";
import { run } from "./run.js";
import { makeStarter } from "./starter.js";
import { nativeToolchain, toolchain } from "./toolchain.js";

type Target = "wasm" | "native" | "fuzz";

/** Resolves to the build folder. A change of compiler or settings starts it afresh. */
export async function configure(target: Target, settings: string[] = []): Promise<string> {
  const wasm = await toolchain();
  const { env, cmakeArgs } = target === "wasm" ? { ...wasm, cmakeArgs: [] } : await nativeToolchain();
  const folder = join(root, "build", target);
  const args = [
    ...["-S", root, "-B", folder, "-G", "Ninja", "-DCMAKE_UNITY_BUILD=ON"],
    `-DISL_PREFIX=${await buildIsl(target === "wasm" ? "wasm" : "native")}`,
    `-DJSON_INCLUDE_DIR=${wasm.jsonInclude}`,
    ...cmakeArgs,
    ...settings,
  ];
  const stamp = join(folder, "recipe");
  const recipe = [env.CXX, ...args].join("\n");
  await exclusively(`the ${target} engine`, async () => {
    if ((await readFile(stamp, "utf8").catch(() => undefined)) === recipe) return;
    await emptyFolder(folder);
    const how = { env, label: `Configuring the engine (${target})` };
    await (target === "wasm" ? run("emcmake", ["cmake", ...args], how) : run("cmake", args, how));
    await writeFile(stamp, recipe);
  });
  return folder;
}

async function compile(folder: string, env: NodeJS.ProcessEnv, label: string) {
  const output = await run("ninja", ["-C", folder, `-j${availableParallelism()}`], { env, label });
  if (/\bwarning:/.test(output)) console.error(output);
}

const changedAt = async (path: string) => (await stat(path).catch(() => undefined))?.mtimeMs ?? 0;

export async function buildWasmEngine(): Promise<void> {
  const folder = await configure("wasm");
  await exclusively("the wasm engine", async () => {
    const { env } = await toolchain();
    await compile(folder, env, "Compiling the engine (wasm)");
    const [linked, ordered] = [join(folder, "engine.wasm"), join(folder, "ordered.wasm")];
    const starter = join(folder, "starter.wasm");
    const isStale = async (path: string) => (await changedAt(path)) < (await changedAt(linked));
    await Promise.all([
      (await isStale(ordered)) && reorderFunctions(linked, ordered),
      (await isStale(starter)) && makeStarter(folder, starter),
    ]);
    await replaceFile(starter, join(root, "dist/wasm/starter.wasm"));
    await replaceFile(join(folder, "engine.js"), join(root, "dist/wasm/engine.js"));
    await replaceFile(ordered, join(root, "dist/wasm/engine.wasm"));
  });
}

/** Resolves to the build folder. */
export async function buildNativeEngine(): Promise<string> {
  const folder = await configure("native");
  const { env } = await nativeToolchain();
  await exclusively("the native engine", () => compile(folder, env, "Compiling the engine and its tests"));
  return folder;
}
