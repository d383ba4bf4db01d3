// docs/limits.md states every limit of the engine, with its present value.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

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
