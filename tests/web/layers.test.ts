/** Imports run one way. Each folder may import only from itself and from those listed before it. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../", import.meta.url));
const folders = "core ui editor views export run lessons panels widget app".split(" ");
const layers = ["wasm_bindings/src/", "examples/", ...folders.map((name) => `web/src/${name}/`)];

/** Each relative import in a folder, as the file that has it and the file that it names. */
function importsOf(folder) {
  const files = readdirSync(join(root, folder), { recursive: true }).filter((name) => name.endsWith(".ts"));
  return files.flatMap((name) => {
    const file = folder + name;
    const found = readFileSync(join(root, file), "utf8").matchAll(/(?:from |import ?\(?)"(\.[^"]+\.[jt]s)"/g);
    return [...found].map(([, path]) => [file, normalize(join(dirname(file), path))]);
  });
}

test("no folder imports from one that is built on it", () => {
  const upward = layers.flatMap((layer, level) =>
    importsOf(layer).filter(
      ([, target]) => !layers.slice(0, level + 1).some((lower) => target.startsWith(lower)),
    ),
  );
  assert.deepEqual(upward, []);
});

test("the page imports only the package's public entry", () => {
  const imports = importsOf("web/").filter(([, target]) => target.startsWith("wasm_bindings/"));
  assert.notEqual(imports.length, 0);
  assert.deepEqual(
    imports.filter(([, target]) => target !== "wasm_bindings/src/index.ts"),
    [],
  );
});

test("no folder of the page has more than 20 files", () => {
  const files = readdirSync(join(root, "web/src"), { recursive: true }).filter((name) =>
    name.endsWith(".ts"),
  );
  const crowded = (folder) => files.filter((file) => dirname(file) === folder).length > 20;
  assert.deepEqual([...new Set(files.map(dirname))].filter(crowded), []);
});
