/** Copies the wasm modules into a folder that is named by their hash, and lists the site's files. */

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";

const engineFiles = ["worker.js", "engine.js", "engine.wasm", "starter.wasm"];
const llvmFiles = ["llvm.js", "llvm.wasm"];

/** The LLVM module may be built after the site, so what it is built from stands for it. */
function hashOfModules(root: string): string {
  const llvmSources = readdirSync(join(root, "engine/llvm"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const others = [
    ...engineFiles.map((name) => `dist/wasm/${name}`),
    ...["wasm_bindings/llvm.cpp", "scripts/llvm.ts", "scripts/llvm-objects.ts"],
  ];
  const hash = createHash("sha256");
  for (const file of [...llvmSources.sort(), ...others.map((path) => join(root, path))])
    hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 12);
}

export function siteFiles(root: string): Plugin {
  const folder = `wasm/${hashOfModules(root)}/`;
  const modules = [...engineFiles, ...llvmFiles];
  return {
    name: "site-files",
    config: () => ({ define: { modulesFolder: JSON.stringify(folder) } }),
    generateBundle(_, bundle) {
      const worker = bundle["service-worker.js"];
      if (worker?.type !== "chunk") return this.error("The service worker is not in the bundle.");
      const files = [
        "index.html",
        "embed.html",
        "icon.svg",
        ...modules.map((name) => folder + name),
        ...Object.keys(bundle).sort(),
      ];
      worker.code = `self.siteFiles=${JSON.stringify(files)};${worker.code}`;
      // scripts/keep-published.ts reads this from the published site.
      this.emitFile({
        type: "asset",
        fileName: "builds.json",
        source: JSON.stringify({ version: 1, builds: [files] }),
      });
      for (const name of modules) {
        const built = join(root, "dist/wasm", name);
        if (existsSync(built))
          this.emitFile({ type: "asset", fileName: folder + name, source: readFileSync(built) });
      }
    },
  };
}
