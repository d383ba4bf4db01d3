/** Every later version must still open these JSON Programs, and each must still mean what the C beside it does. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { compareAll, rewrite } from "./harness.js";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const names = readdirSync(new URL("fixtures", import.meta.url)).filter((name) => name.endsWith(".json"));
const schema = JSON.parse(read("../../schema/program-v1.schema.json"));
const fitsSchema = new Ajv({ strict: false }).compile(schema);

/** The keys and values at every depth. */
const entriesIn = (value) =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap((entry) => [entry, ...entriesIn(entry[1])])
    : [];

for (const name of names) {
  test(name, async () => {
    const source = read(`fixtures/${name}`);
    assert.ok(fitsSchema(JSON.parse(source)), JSON.stringify(fitsSchema.errors));
    const before = read(`fixtures/${name.replace(/json$/, "c")}`);
    const after = await rewrite({ source, name, fallback: "trap" });
    assert.deepEqual(compareAll([{ before, after }]), [""]);
  });
}

test("the fixtures use every key of the schema", () => {
  const programs = names.map((name) => JSON.parse(read(`fixtures/${name}`)));
  const used = new Set(entriesIn(programs).map(([key]) => key));
  const defined = entriesIn(schema).flatMap(([key, value]) =>
    key === "properties" ? Object.keys(value) : [],
  );
  assert.ok(defined.includes("body"));
  assert.deepEqual(
    defined.filter((key) => !used.has(key)),
    [],
  );
});
