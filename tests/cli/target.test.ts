import assert from "node:assert/strict";
import { test } from "node:test";
import { targetOfMachine } from "../../wasm_bindings/src/cli/target.js";
import { workspace } from "./polyplay.js";

const product = `void kernel(int n, double A[n][n], double B[n][n], double C[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        C[i][j] += A[i][k] * B[k][j];
}
`;

test("--target changes the sizes that auto chooses", (t) => {
  const { run } = workspace(t, { "k.c": product });
  const auto = (...flags: string[]) => run(["codegen", "k.c", "-t", "auto", ...flags]);
  assert.match(auto().stdout, /size=32,512; .*width=8/);
  assert.match(auto("--target", "neon").stdout, /size=32,1024; .*width=8/);
  assert.equal(auto("--target", "native").status, 0);
  const unknown = auto("--target", "z80");
  assert.equal(unknown.status, 2);
  assert.match(unknown.stderr, /sse2, avx2/);
});

test("native goes by the processor's features", () => {
  assert.equal(targetOfMachine("x64", "flags : fpu sse2 avx"), "sse2");
  assert.equal(targetOfMachine("x64", "flags : sse2 avx2 avx512_fp16"), "avx2");
  assert.equal(targetOfMachine("x64", "flags : avx2 avx512f"), "avx512");
  assert.equal(targetOfMachine("arm64"), "neon");
});
