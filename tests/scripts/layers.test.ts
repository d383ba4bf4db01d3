// Includes in the engine run one way, in the order of the table in docs/architecture.md.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/cache.js";

const manual = readFileSync(join(root, "docs/architecture.md"), "utf8");
const stages = [...manual.matchAll(/^\| `(\w+)` \| `\w+\.h`/gm)].map((row) => row[1]);
const includes = readdirSync(join(root, "engine"), { recursive: true, encoding: "utf8" })
  .filter((file) => /\.(cpp|h)$/.test(file))
  .flatMap((file) => {
    const lines = readFileSync(join(root, "engine", file), "utf8").matchAll(/^#include (["<])(.*)[">]/gm);
    return [...lines].map(([, quote, header]) => ({ file, header, isOwn: quote === '"' }));
  });
const folderOf = (path: string) => path.split("/")[0];

test("the manual lists every stage", () => {
  const folders = new Set(includes.map(({ file }) => folderOf(file)));
  assert.deepEqual([...folders].sort(), [...stages, "llvm"].sort());
});

test("a stage includes only those before it, and the LLVM module only the limits", () => {
  const isAllowed = (file: string, header: string) =>
    folderOf(file) === "llvm"
      ? folderOf(header) === "llvm" || header === "support/limits.h"
      : stages.slice(0, stages.indexOf(folderOf(file)) + 1).includes(folderOf(header));
  assert.deepEqual(
    includes.filter(({ file, header, isOwn }) => isOwn && !isAllowed(file, header)),
    [],
  );
});

test("the engine knows no host, and each module only its own library", () => {
  const isForeign = (file: string, header: string) =>
    /^(emscripten|filesystem|fstream|iostream|unistd)/.test(header) ||
    folderOf(header) === (folderOf(file) === "llvm" ? "isl" : "llvm");
  assert.deepEqual(
    includes.filter(({ file, header, isOwn }) => !isOwn && isForeign(file, header)),
    [],
  );
});
