/** Copies the wasm modules into the site, and tells the service worker which files are the site's. */

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";

/** The LLVM module may be built after the site. */
const modules = ["worker.js", "engine.js", "engine.wasm", "llvm.js", "llvm.wasm"];

export function siteFiles(wasmFolder: string): Plugin {
  return {
    name: "site-files",
    generateBundle(_, bundle) {
      const worker = bundle["service-worker.js"];
      if (worker?.type !== "chunk") return this.error("The service worker is not in the bundle.");
      const files = ["index.html", "embed.html", "icon.svg", ...modules.map((name) => `wasm/${name}`)];
      worker.code = `self.siteFiles=${JSON.stringify([...files, ...Object.keys(bundle).sort()])};${worker.code}`;
      for (const name of modules.filter((each) => existsSync(join(wasmFolder, each)))) {
        this.emitFile({
          type: "asset",
          fileName: `wasm/${name}`,
          source: readFileSync(join(wasmFolder, name)),
        });
      }
    },
  };
}
