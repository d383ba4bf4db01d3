// JSON has one kind of number, so `1.0` and `1e0` mean 1 wherever an integer is meant.
import assert from "node:assert/strict";
import { test } from "node:test";
import { workspace } from "./polyplay.js";

/** `#7` stands for a whole number. */
const programs = {
  structured: `{ "version": #1, "returns": "int", "types": ["typedef long index"], "parameters": ["n"],
    "arrays": [{ "name": "A", "shape": [#100, #20] }],
    "body": [
      { "let": "last", "type": "index", "value": #10 },
      { "for": "i", "from": #1, "below": #100, "step": #2, "body": [
        { "for": "j", "type": "index", "from": #10, "to": #0, "step": -#1, "body": [
          { "switch": "j", "cases": [{ "case": #3, "body": [{ "do": "A[i][j] = A[i - 1][last]" }] }] }] }] },
      { "return": #0 }] }`,
  cfg: `{ "version": #1, "parameters": ["n"], "arrays": [{ "name": "A", "shape": ["n"] }],
    "blocks": [
      { "label": "entry", "body": [{ "let": "k", "type": "int", "value": #2 }], "goto": "head" },
      { "label": "head", "phis": [{ "name": "i", "type": "long", "from": { "entry": #1, "body": "i + k" } }],
        "if": "i < n", "then": "body", "else": "exit" },
      { "label": "body", "body": [{ "do": "A[i] = A[i - 1]" }], "goto": "head" },
      { "label": "exit", "return": null }] }`,
};

const spellings = [(n) => `${n}.0`, (n) => n.toExponential(), (n) => `${n * 100}.00E-2`];

for (const [form, program] of Object.entries(programs)) {
  test(`a whole number in the ${form} form gives the same C however it is spelled`, (t) => {
    const code = (spell) => {
      const { run } = workspace(t, { "k.json": program.replace(/#(\d+)/g, (_, n) => spell(Number(n))) });
      const { status, stdout, stderr } = run(["codegen", "k.json"]);
      assert.equal(status, 0, stderr);
      return stdout;
    };
    const expected = code(String);
    for (const spell of spellings) assert.equal(code(spell), expected);
  });
}

test("a real stays a real, and a large integer is not rounded", (t) => {
  const { run } = workspace(t, {
    "k.json": `{ "version": 1, "types": ["typedef float real"], "definitions": [
      { "name": "numbers", "returns": "float", "body": [
        { "let": "a", "value": 1.0 }, { "let": "b", "type": "real", "value": -0.0 },
        { "let": "c", "type": "long", "value": 9007199254740993.0 }, { "let": "d", "type": "int", "value": 2.5 },
        { "return": 2.0 }] },
      { "name": "nest", "arrays": [{ "name": "A" }],
        "body": [{ "for": "i", "from": 0, "below": 4, "body": [{ "do": "A[i] = 0" }] }] }] }`,
  });
  const { stdout } = run(["codegen", "k.json"]);
  for (const line of ["a = 1.0;", "b = -0.0;", "c = 9007199254740993;", "d = 2.5;", "return 2.0;"])
    assert.ok(stdout.includes(line), line);
});

test("a version that is not whole is refused", (t) => {
  for (const version of ["1.5", "1e-1", "1e400", "1.0000000000000000001"]) {
    const { run } = workspace(t, { "k.json": `{ "version": ${version}, "body": [] }` });
    assert.match(run(["analyze", "k.json"]).stderr, /`version` must be an integer/);
  }
});
