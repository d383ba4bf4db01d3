/** A mistake is reported in the language that the user wrote, and at the word that is wrong. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.ts";

const engine = createEngine();

async function mistake(source) {
  const { form, diagnostics } = await engine.analyze({ source });
  const { offset, endOffset } = diagnostics[0].source;
  return [form, source.slice(offset, endOffset)];
}

test("a misspelt first key of isl notation, or an unquoted one of JSON, is not taken for C", async () => {
  assert.deepEqual(await mistake('domian: "[n] -> { S[i] : 0 <= i < n }"'), ["isl", "domian"]);
  assert.deepEqual(await mistake("domian: { S[i] : 0 <= i < 9 }"), ["isl", "domian"]);
  for (const source of ['{ version: 1, "body": [] }', "{ 'version': 1 }", '{\n  name: "f" }'])
    assert.equal((await mistake(source))[0], "json", source);
  for (const source of ["L: { for (i = 0; i < n; i++) A[i] = 0; }", "L: for (i = 0; i < n; i++) A[i] = 0;"])
    assert.deepEqual((await engine.analyze({ source })).form, "c");
});

test("a misspelt type is underlined, and not the name that it declares", async () => {
  const arrays = [{ name: "A", type: "doubel", shape: ["n"] }];
  const body = [{ for: "i", from: 0, below: "n", body: [{ do: "A[i] = 0" }] }];
  assert.deepEqual(await mistake(JSON.stringify({ version: 1, parameters: ["n"], arrays, body })), [
    "json",
    "doubel",
  ]);
});

test("a header that came without its folder is found by its name, if the caller asks for that", async () => {
  const input = {
    source: '#include "inc/two.h"\nfor (i = 0; i < TWO; i++) A[i] = 0;',
    files: { "two.h": "#define TWO 2" },
  };
  assert.deepEqual((await engine.analyze({ ...input, headersByName: true })).regions[0].parameters, []);
  assert.deepEqual((await engine.analyze(input)).regions[0].parameters, ["TWO"]);
});

test("MLIR that ends where an alias should start is marked inside the text", async () => {
  const source = "#set = // nothing";
  const { diagnostics } = await engine.analyze({ source, from: "mlir" });
  assert.match(diagnostics[0].message, /Expected what the alias stands for before the end/);
  assert.equal(diagnostics[0].source.endOffset, source.length);
});
