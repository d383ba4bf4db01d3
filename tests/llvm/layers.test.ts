/** Includes in engine/llvm run one way, in the order of the table in docs/llvm.md. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/cache.js";

const manual = readFileSync(join(root, "docs/llvm.md"), "utf8");
const folders = [...manual.matchAll(/^\| `(\w+)` \| `\w+\.h`/gm)].map((row) => row[1]);
const module = join(root, "engine/llvm");

test("the manual lists every folder of the LLVM module", () => {
  const found = readdirSync(module, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  assert.deepEqual(found.map(({ name }) => name).sort(), [...folders].sort());
});

test("a folder of the LLVM module includes only those before it", () => {
  for (const [rank, folder] of folders.entries()) {
    for (const file of readdirSync(join(module, folder))) {
      const text = readFileSync(join(module, folder, file), "utf8");
      for (const [, included] of text.matchAll(/^#include "llvm\/(\w+)\//gm))
        assert.ok(folders.indexOf(included) <= rank, `${folder}/${file} includes ${included}`);
    }
  }
});
