// Every example of the gallery runs as its entry says, and together they cover the product.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { examples } from "../../examples/gallery.js";
import { createEngine } from "../../wasm_bindings/src/node.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const engine = createEngine({ timeout: Infinity });
const fitsSchema = new Ajv({ strict: false }).compile(JSON.parse(read("schema/program-v1.schema.json")));

for (const { file, steps, parameters, illegal } of examples) {
  test(file, async () => {
    const input = { source: read(`examples/gallery/${file}`), name: file, steps };
    if (file.endsWith(".json"))
      assert.ok(fitsSchema(JSON.parse(input.source)), JSON.stringify(fitsSchema.errors));

    const { status, diagnostics, code } = await engine.codegen(input);
    assert.equal(status, illegal ? 3 : 0, diagnostics[0]?.message);
    if (!illegal) assert.match(code, /for \(|affine\.for|"schedule"/);

    const { plot } = await engine.plot({ ...input, parameters });
    for (const [name, value] of Object.entries(parameters)) assert.equal(plot.parameters[name], value, name);
    assert.ok(plot.valid && plot.statement.length >= 8 && !plot.omitted);
    assert.equal(plot.arrows.violated.includes(true), illegal === true);

    if (/\.(isl|jscop|cpp)$/.test(file)) return;
    const { program } = await engine.program(input);
    assert.ok(fitsSchema(JSON.parse(program)), JSON.stringify(fitsSchema.errors));
  });
}

test("the index lists each file once", () => {
  const files = readdirSync(new URL("../../examples/gallery", import.meta.url));
  assert.deepEqual([...examples.map(({ file }) => file), "index.json"].sort(), files.sort());
  assert.equal(new Set(examples.map(({ id }) => id)).size, examples.length);
});

test("every step has an example", async () => {
  const verbs = (await engine.steps()).steps.map(({ verb }) => verb).sort();
  const used = examples.flatMap(({ steps }) => steps.match(/^\w+/gm) ?? []);
  assert.deepEqual([...new Set(used)].sort(), verbs);
});
