/** The commands behind package.json's scripts. */

import { join } from "node:path";
import { parseArgs } from "node:util";
import { serve } from "../wasm_bindings/src/cli/server.js";
import { addLlvmToSite, buildPackage, buildSite, buildTypes } from "./bundle.js";
import { root } from "./cache.js";
import { buildWasmEngine } from "./engine.js";
import { fuzz } from "./fuzz.js";
import { lint } from "./lint.js";
import { buildLlvm } from "./llvm.js";
import { endChildrenOnSignals } from "./run.js";
import { chooseSuites, runSuites } from "./test.js";

/** The site comes last, because the engine and the LLVM module draw its thumbnails. */
async function build() {
  await buildWasmEngine();
  await buildPackage();
  await buildTypes();
  await buildLlvm();
  await buildSite();
}

/** Serves the page before the LLVM module is built, which takes far longer than the rest. */
async function start(args: string[]) {
  const { port } = parseArgs({ args, options: { port: { type: "string" } } }).values;
  if (port !== undefined && !/^\d{1,5}$/.test(port)) throw new Error("Give --port a number.");
  await buildWasmEngine();
  await buildPackage();
  await buildSite();
  let building = true;
  const { url } = await serve(join(root, "dist/site"), {
    port: port === undefined ? undefined : Number(port),
    isBuilding: (path) => building && /^\/wasm\/\w+\/llvm\./.test(path),
  });
  console.log(`polyplay is at ${url}`);
  try {
    await buildTypes();
    await buildLlvm();
    await addLlvmToSite();
  } catch (error) {
    const { message } = error as Error;
    console.error(`polyplay: ${message}\nThe playground at ${url} works, but may not take LLVM IR.`);
  }
  building = false;
}

async function test(names: string[]) {
  const suites = await chooseSuites(names);
  if (suites.some((name) => name !== "engine")) await build();
  await runSuites(suites);
}

async function bench(names: string[]) {
  await build();
  await (await import("../bench/main.js")).bench(names);
}

const commands: Record<string, (args: string[]) => Promise<void>> = {
  bench,
  build,
  fuzz,
  lint,
  prepare: build,
  start,
  test,
};
const [command, ...args] = process.argv.slice(2);

endChildrenOnSignals();
try {
  await commands[command](args);
} catch (error) {
  console.error(`polyplay: ${(error as Error).message}`);
  process.exitCode = 1;
}
