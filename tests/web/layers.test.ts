/** Imports run one way. Each folder may import only from itself and from those listed before it. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../", import.meta.url));
const folders = "core ui editor views export run lessons panels widget app".split(" ");
const layers = ["wasm_bindings/src/", "examples/", ...folders.map((name) => `web/src/${name}/`)];

test("no folder imports from one that is built on it", () => {
  const upward = [];
  let imports = 0;
  for (const [level, layer] of layers.entries()) {
    const files = readdirSync(join(root, layer), { recursive: true }).filter((name) => name.endsWith(".ts"));
    for (const file of files.map((name) => layer + name)) {
      const text = readFileSync(join(root, file), "utf8");
      for (const [, path] of text.matchAll(/(?:from |import ?\(?)"(\.[^"]+\.[jt]s)"/g)) {
        const target = normalize(join(dirname(file), path));
        imports++;
        if (!layers.slice(0, level + 1).some((lower) => target.startsWith(lower)))
          upward.push([file, target]);
      }
    }
  }
  assert.notEqual(imports, 0);
  assert.deepEqual(upward, []);
});
