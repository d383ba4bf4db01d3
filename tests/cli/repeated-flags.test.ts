// A flag that says where the steps go takes one value.
import assert from "node:assert/strict";
import { test } from "node:test";
import { workspace } from "./polyplay.js";

test("a second --region, --function or -o is refused, and nothing is written", (t) => {
  const { run, list } = workspace(t);
  for (const [flag, first, second] of [
    ["--region", "1", "2"],
    ["--function", "other", "kernel"],
    ["-o", "a.c", "b.c"],
  ]) {
    const { status, stdout, stderr } = run(["codegen", "k.c", flag, first, "-t", "reverse j", flag, second]);
    assert.deepEqual([status, stdout, list()], [2, "", ["k.c"]]);
    assert.ok(stderr.includes(flag) && stderr.includes(`already given as '${first}'`), stderr);
  }
});

test("the same value twice drops nothing", (t) => {
  const { stdout } = workspace(t).run([
    "codegen",
    "k.c",
    "--region",
    "1",
    "-t",
    "reverse j",
    "--region",
    "1",
  ]);
  assert.match(stdout, /j--/);
});
