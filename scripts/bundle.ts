/** Builds everything that is written in TypeScript: the workers, the API, the command line and the site. */

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { emptyFolder, exclusively, replaceFile, root, writeWhole } from "./cache.js";
import { writeLicences } from "./licences.js";
import { runTool } from "./run.js";

async function bundle(entry: string, output: string, options: BuildOptions) {
  const { outputFiles } = await build({
    entryPoints: [join(root, "wasm_bindings/src", entry)],
    bundle: true,
    format: "esm",
    target: "es2022",
    ...options,
    write: false,
  });
  const { text } = outputFiles[0];
  await writeWhole(join(root, "dist", output), text, text.startsWith("#!") ? 0o755 : undefined);
}

export async function buildPackage(): Promise<void> {
  // commander is CommonJS, and so needs a `require`.
  const js = 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);';
  await Promise.all([
    bundle("cli/main.ts", "node/cli.js", { platform: "node", banner: { js } }),
    bundle("node.ts", "node/index.js", { platform: "node" }),
    bundle("worker/node.ts", "node/worker.js", { platform: "node" }),
    bundle("browser.ts", "browser/index.js", {}),
    bundle("worker/browser.ts", "wasm/worker.js", {}),
  ]);
}

export function buildTypes(): Promise<void> {
  return exclusively("the types", async () => {
    await emptyFolder(join(root, "dist/types"));
    await runTool("tsc", ["--project", "wasm_bindings/tsconfig.types.json"], {
      label: "Writing the API's types",
    });
  });
}

export function buildSite(): Promise<void> {
  return exclusively("the site", async () => {
    await runTool("vite", ["build"], { label: "Building the site" });
    await writeLicences(join(root, "dist/site/licenses.txt"));
  });
}

/** The site may have been built before the LLVM module was. The wasm goes last: the page waits for it. */
export async function addLlvmToSite(): Promise<void> {
  const [hash] = readdirSync(join(root, "dist/site/wasm"));
  for (const file of ["llvm.js", "llvm.wasm"]) {
    const built = join(root, "dist/wasm", file);
    if (existsSync(built)) await replaceFile(built, join(root, "dist/site/wasm", hash, file));
  }
}
