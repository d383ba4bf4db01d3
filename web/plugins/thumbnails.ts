/**
 * `virtual:thumbnails`: each example's picture, drawn at build time by the engine. The plots are kept in
 * build/ until the engine or an example changes. One that needs the LLVM module has none until that is built.
 */

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { tsImport } from "tsx/esm/api";
import type { Plugin } from "vite";
import type { Example } from "../../examples/gallery.ts";
import type { Engine, Plot, Region } from "../../wasm_bindings/src/index.ts";
import { thumbnailSvg } from "../src/export/thumbnail.ts";

const id = "virtual:thumbnails";

type Plots = Record<string, { region?: Region; plot?: Plot; view: Example["view"] }>;

async function plotsOf(root: string, examples: (Example & { source: string })[]): Promise<Plots> {
  // The API finds its files from its own place, so it cannot be bundled with this configuration.
  const api = pathToFileURL(join(root, "wasm_bindings/src/node.ts")).href;
  const engine: Engine = (await tsImport(api, import.meta.url)).createEngine();
  const plots: Plots = {};
  for (const { id, source, steps, parameters, view } of examples) {
    const { regions, form, diagnostics } = await engine.analyze({ source, steps, code: false });
    if (regions.length === 0 && form !== "llvm")
      console.warn(`No thumbnail for ${id}: ${diagnostics[0]?.message}`);
    plots[id] = { view, region: regions[0], plot: (await engine.plot({ source, steps, parameters })).plot };
  }
  return plots;
}

async function cachedPlots(root: string): Promise<Plots> {
  const read = (path: string) => (existsSync(join(root, path)) ? readFileSync(join(root, path)) : "");
  const listed: Example[] = JSON.parse(String(read("examples/gallery/index.json"))).examples;
  const examples = listed.map((example) => ({
    ...example,
    source: String(read(`examples/gallery/${example.file}`)),
  }));
  const hash = createHash("sha256").update(JSON.stringify(examples));
  const key = hash.update(read("dist/wasm/engine.wasm")).update(read("dist/wasm/llvm.wasm")).digest("hex");
  const cached = String(read("build/example-plots"));
  if (cached.startsWith(key)) return JSON.parse(cached.slice(key.length));
  const plots = await plotsOf(root, examples);
  mkdirSync(join(root, "build"), { recursive: true });
  writeFileSync(join(root, "build/example-plots"), key + JSON.stringify(plots));
  return plots;
}

export function thumbnails(root: string): Plugin {
  return {
    name: "thumbnails",
    resolveId: (source) => (source === id ? `\0${id}` : undefined),
    async load(resolved) {
      if (resolved !== `\0${id}`) return undefined;
      const pictures = Object.entries(await cachedPlots(root)).map(([example, { region, plot, view }]) => [
        example,
        region && plot && thumbnailSvg(region, plot, view),
      ]);
      return `export default ${JSON.stringify(Object.fromEntries(pictures))};`;
    },
  };
}
