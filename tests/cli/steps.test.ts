// The table of steps, the ranges of a script's words, and the remarks of `auto`, as results carry them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createEngine } from "../../dist/node/index.js";
import { kernel, workspace } from "./polyplay.js";

test("`steps` lists the steps that the manual describes, with typed arguments", (t) => {
  const { run } = workspace(t);
  const { steps, status } = JSON.parse(run(["steps", "--json"]).stdout);
  const manual = readFileSync(new URL("../../docs/steps.md", import.meta.url), "utf8");
  const overview = manual.slice(0, manual.indexOf("## Names")).match(/^\|.*/gm).join("");
  const described = [...overview.matchAll(/`(\w+)`/g)].map(([, verb]) => verb);
  assert.deepEqual([status, steps.map(({ verb }) => verb).sort()], [0, described.sort()]);

  const skew = steps.find(({ verb }) => verb === "skew");
  assert.deepEqual(skew.operands, { type: "loop", fewest: 1, most: 1 });
  assert.deepEqual(
    skew.options.map(({ key, type, required, list }) => [key, type, required, list]),
    [
      ["by", "loop", true, false],
      ["factor", "integer", false, false],
      ["only", "statement", false, true],
    ],
  );
  assert.match(run(["steps"]).stdout, /^tile: .*\n {2}for example +tile i j size=4,8\n {2}size=SIZE,\.\.\. /);
});

test("an option that the table calls required is refused when it is left out", async () => {
  const engine = createEngine();
  for (const { verb, operands, options } of (await engine.steps()).steps) {
    for (const { key } of options.filter(({ required }) => required)) {
      const steps = [{ verb, loops: ["i", "j"].slice(0, operands.fewest) }];
      const { diagnostics } = await engine.analyze({ source: kernel, steps });
      assert.equal(diagnostics[0].message, `\`${verb}\` needs \`${key}=\`.`);
    }
  }
});

test("each word of a script comes with its range", async () => {
  const steps = '# 😀\nSkew j by = i; tile i, j size=4, 8  as="a, b" # done';
  const { parsedSteps } = await createEngine().analyze({ source: kernel, steps });
  const written = ({ source }) => steps.slice(source.offset, source.endOffset);
  assert.deepEqual(
    parsedSteps.map(({ verb, operands, options }) => [
      verb.text,
      written(verb),
      operands.map(written),
      Object.entries(options).map(([key, value]) => `${key}:${written(value)}`),
    ]),
    [
      ["skew", "Skew", ["j"], ["by:i"]],
      ["tile", "tile", ["i", "j"], ["size:4, 8", "as:a, b"]],
    ],
  );
});

test("the report shows the remarks of `auto`, each on its loop's line", (t) => {
  const source = "void f(int n, double *A) {\n\n  for (int i = 1; i < n; i++)\n    A[i] += A[i - 1];\n}\n";
  const { run } = workspace(t, { "k.c": source });
  assert.match(
    run(["analyze", "k.c", "-t", "auto"]).stdout,
    /line 3 +parallel +declined +`i` carries a dependence/,
  );
  assert.doesNotMatch(run(["analyze", "k.c"]).stdout, /Remarks/);
});
