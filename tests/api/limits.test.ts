// docs/limits.md states every limit of the engine, with its present value.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { crashed } from "../../wasm_bindings/src/failures.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("the manual lists each constant of limits.h", () => {
  const rows = read("docs/limits.md").split("\n");
  const constants = [...read("engine/support/limits.h").matchAll(/(k\w+) = ([^;]+);/g)];
  assert.notEqual(constants.length, 0);
  for (const [, name, value] of constants) {
    const stated = rows.find((row) => row.includes(`\`${name}\``))?.split("|")[2];
    assert.ok(stated, `docs/limits.md lacks ${name}`);
    if (/^[\d']+$/.test(value)) assert.equal(stated.replace(/\D/g, ""), value.replaceAll("'", ""), name);
  }
});

test("a worker that runs out of memory names the engine's limit", () => {
  const [, mebibytes] = /kMemoryMiB = (\d+)/.exec(read("engine/support/limits.h"));
  const [{ message }] = crashed(new Error("out of memory")).diagnostics;
  assert.ok(message.includes(`${mebibytes} MiB`), message);
});
