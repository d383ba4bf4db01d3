import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/cache.js";
import { workspace } from "./polyplay.js";

const manual = readFileSync(join(root, "docs/architecture.md"), "utf8");
const source = /```c nest\.c\n([^`]*)```/.exec(manual)[1];
const steps = /^polyplay codegen nest\.c -t "(.*)" --emit openmp --print-after all$/m.exec(manual)[1];
const command = ["codegen", "nest.c", "-q", "-t", steps, "--emit", "openmp"];

function dumpsIn(text: string) {
  const [, ...parts] = text.split(/^\*\*\* Region 1, after (\w+) \*\*\*\n/m);
  return new Map(parts.flatMap((part, k) => (k % 2 ? [] : [[part, parts[k + 1]] as const])));
}

test("the architecture page shows the real dumps, and lists every pass", (t) => {
  const { run } = workspace(t, { "nest.c": source });
  const { stdout, stderr } = run([...command, "--print-after", "all"]);
  const dumps = dumpsIn(stderr);
  const shown = [...manual.matchAll(/```text after-(\w+)\n([^`]*)```/g)];
  assert.ok(shown.length >= 5);
  for (const [, pass, text] of shown) assert.equal(text, dumps.get(pass), pass);
  const table = /\| Pass \| Does \|\n(?:\|.*\n)+/.exec(manual)[0];
  const listed = [...table.matchAll(/^\| ([^|]*) \|/gm)].flatMap((row) => [...row[1].matchAll(/`(\w+)`/g)]);
  assert.deepEqual([...dumps.keys()], ["model", "steps", ...listed.map((name) => name[1])]);
  assert.equal(stdout, run(command).stdout);
});

test("--print-after takes one pass, and lists them all for an unknown one", (t) => {
  const { run } = workspace(t, { "nest.c": source });
  assert.deepEqual([...dumpsIn(run([...command, "--print-after", "guard"]).stderr).keys()], ["guard"]);
  const unknown = run([...command, "--print-after", "gaurd"]);
  assert.equal(unknown.status, 2);
  assert.match(unknown.stderr, /no pass `gaurd`[\s\S]*registers/);
});

test("illegal steps still show their schedule", (t) => {
  const { run } = workspace(t, { "nest.c": source });
  const { status, stderr } = run(["codegen", "nest.c", "-t", "parallel j", "--print-after", "steps"]);
  assert.equal(status, 3);
  assert.match(stderr, /for j \[parallel\]/);
});
