/** The output compiles under the flags that its input did. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { compileErrors, rewrite } from "./harness.js";

const warnings = ["-Wall", "-Wextra", "-Wno-unknown-pragmas", "-Werror", "-pedantic-errors", "-fsyntax-only"];

const sources = {
  c89: `void smooth(int n, int T, double A[][64], double B[][64]) {
  int i, j;
  double x;
  A[0][0] = T;
#pragma scop
  for (i = 1; i < n - 1; i++)
    for (j = n; j > 0; j--) {
      x = B[i - 1][j] + B[i + 1][j];
      A[i][j] = x * x;
    }
#pragma endscop
}
`,
  c99: `void smooth(unsigned n, int T, double A[][64], const double B[][64]) {
  A[0][0] = T;
#pragma scop
  for (unsigned i = 1; i < n; i++)
    for (unsigned j = n; j > 0; j--) {
      const double x = B[i - 1][j] + B[i + 1][j];
      A[i][j] = x * x;
    }
#pragma endscop
}
`,
};

for (const [standard, source] of Object.entries(sources)) {
  test(`${standard} stays ${standard}, without warnings`, async () => {
    const flags = [`-std=${standard}`, ...warnings];
    assert.equal(compileErrors(source, flags), "");
    for (const steps of [
      "skew j by=i; tile i j size=8,T",
      "coalesce i j",
      "expand x; distribute j",
      "jam i factor=2",
      "tile i size=U",
    ]) {
      const output = await rewrite({ source, steps });
      assert.equal(compileErrors(output, flags), "", `${steps}\n${output}`);
    }
  });
}
