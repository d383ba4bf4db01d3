import assert from "node:assert/strict";
import { test } from "node:test";
import { workspace } from "./polyplay.js";

test("--counts gives formulas, and -p their values", (t) => {
  const { run } = workspace(t);
  assert.match(
    run(["analyze", "k.c", "--counts", "-p", "n=11"]).stdout,
    /instances of S0 +100 +n² - 2n \+ 1 +if n >= 2/,
  );
  const { count } = JSON.parse(run(["analyze", "k.c", "--counts", "--json"]).stdout).regions[0].statements[0];
  assert.deepEqual([count.formula, count.value], ["[n] -> { n^2 - 2 * n + 1 : n >= 2 }", undefined]);
  assert.equal(run(["analyze", "k.c", "-p", "n=11"]).status, 2);
});
