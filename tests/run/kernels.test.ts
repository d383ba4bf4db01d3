/** Kernels that the engine compiles to wasm leave the same bits as the C compiler's, from the same data. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { firstDifference } from "../../wasm_bindings/src/run/data.js";
import { Machine } from "../../wasm_bindings/src/run/machine.js";

const engine = await (await import("../../dist/wasm/engine.js")).default();
const folder = mkdtempSync(join(tmpdir(), "polyplay-kernels-"));
after(() => rmSync(folder, { recursive: true }));

function planOf(source, steps, parameters) {
  const request = engine.stringToNewUTF8(
    JSON.stringify({ op: "run", source, name: "kernel.c", steps, parameters }),
  );
  const { plan, diagnostics } = JSON.parse(engine.UTF8ToString(engine._polyplay_request(request)));
  assert.ok(plan, JSON.stringify(diagnostics));
  return plan;
}

/** What the C compiler's `kernel` makes of this memory. */
function natively(source, plan, memory) {
  const signature = /void\s+kernel\s*\(([^{]*)\)\s*\{/.exec(source)[1].split(",");
  const values = signature.map((parameter) => {
    const [, type, name] = /^(.*?)(\w+)\s*(\[.*)?$/s.exec(parameter.trim());
    const datum = plan.data.find((each) => each.name === name);
    if (!datum) return "0";
    return datum.shape.length > 0
      ? `(void *)(memory + ${datum.start})`
      : `*(${type} *)(memory + ${datum.start})`;
  });
  const main = `
    #include <stdio.h>
    static _Alignas(64) char memory[${plan.end}];
    int main(void) { fread(memory, 1, sizeof memory, stdin); kernel(${values}); fwrite(memory, 1, sizeof memory, stdout); }`;
  writeFileSync(join(folder, "main.c"), `${source}\n${main}`);
  execFileSync(process.env.CC ?? "cc", ["-w", "-ffp-contract=off", "main.c", "-lm", "-o", "main"], {
    cwd: folder,
  });
  return new Uint8Array(execFileSync(join(folder, "main"), { input: new Uint8Array(memory, 0, plan.end) }))
    .buffer;
}

async function check(source, steps, parameters) {
  const plan = planOf(source, steps, parameters);
  const machine = new Machine(plan, 5);
  machine.reset();
  const expected = natively(source, plan, machine.buffer);
  assert.ok(firstDifference(plan, expected, machine.buffer), "the kernel changes nothing");
  for (const order of ["before", "after"]) {
    for (const trace of [undefined, () => {}]) {
      machine.reset();
      (await machine.load(plan[order], trace))();
      assert.equal(
        firstDifference(plan, expected, machine.buffer),
        undefined,
        `${order}, traced: ${!!trace}`,
      );
    }
  }
  return plan;
}

const gallery = new URL("../../examples/gallery/", import.meta.url);
for (const { id, file, steps, parameters } of JSON.parse(readFileSync(new URL("index.json", gallery), "utf8"))
  .examples) {
  const source = readFileSync(new URL(file, gallery), "utf8");
  if (!file.endsWith(".c") || !source.includes("void kernel")) continue;
  test(`example ${id}`, () => check(source, id.includes("illegal") ? "" : steps, parameters));
}

const bodies = {
  "signed and unsigned arithmetic": `
    unsigned u = i - 5; long w = (long)i * -100003 * 70001;
    I[i] = (i - 9) / 4 + (i - 9) % 4 * 10 + (u / 3 % 7 << 8) + (u > 6) + (int)(w >> 33) + (~i ^ i & 6 | 1) + !i;
    A[i] = (double)u + (float)w + (unsigned long)w % 1000;`,
  "narrow types wrap": `
    signed char c = i * 50; unsigned short s = -i; _Bool b = i & 2;
    c += 100; s >>= 1; B[i] += i * 77; I[i] = c + s + b + B[i]--;`,
  "conversions between reals and integers":
    "I[i] = A[i] * 100; F[i] = F[i] * 0.1f + A[i] / 3; I[i] += F[i] * 7.5; A[i] = -F[i];",
  "only the chosen operand runs":
    "I[i] > 3 && (A[i] += 1); I[i] < 2 || F[i]++; A[i] = i > 0 ? A[i - 1] : A[i] < 0 ? 2 : 3;",
  "the lesser and the greater":
    "A[i] = A[i] < F[i] ? A[i] : F[i]; I[i] = B[i] >= I[i] - 2 ? I[i] - 2 : B[i]; B[i] = i - 5u < 3u ? i - 5u : 3u; F[i] = I[i]++ > 3 ? I[i]++ : 3;",
  "switch, break and continue": `
    switch (I[i]) { case 1: A[i] = 1; case 2: A[i] += 2; break; case 5: continue; default: A[i] = -A[i]; }
    do { if (--I[i] == 3) break; F[i] += 1; } while (I[i] > 0);`,
  "pointers and local arrays": `
    double t[3], *p = t, x = 1; t[0] = A[i]; t[1] = t[2] = 2; p += 1; *p++ += t[0]; twice(&x);
    A[i] = t[1] + *p + (p - t) + x;`,
  calls:
    "A[i] = sqrt(fabs(A[i])) + floor(A[i] * 9) + fmax(A[i], 0.1) + fmod(i, 2.5) + abs(3 - i) + factorial(I[i]); F[i] = sqrtf(i);",
  "a stored value reaches the next iteration":
    "for (int j = 1; j < n; j++) A[j] += A[j - 1] / 2; for (int j = n - 3; j >= i; j -= 2) B[j] = B[j + 2] * 77 + B[j + 1];",
  "a sum in memory that its own loop also reads":
    "for (int j = 0; j < n; j++) F[i] += F[j] / 4; for (int j = 0; j < i; j++) { I[i] += j; I[j] -= I[i] % 5; }",
  "memory functions":
    "if (i % 4 == 1) { memmove(A + i - 1, A + i, 2 * sizeof(double)); memset(B + i, i, 1); }",
};
for (const [name, body] of Object.entries(bodies)) {
  const source = `
    #include <math.h>
    #include <stdlib.h>
    #include <string.h>
    static int factorial(int k) { return k < 2 ? 1 : k * factorial(k - 1); }
    static void twice(double *x) { *x *= 2; }
    void kernel(int n, double A[n], float F[n], int I[n], unsigned char B[n]) {
      for (int i = 0; i < n; i++) { ${body} }
    }`;
  test(name, () => check(source, "", { n: 16 }));
}

for (const type of ["double", "float"]) {
  test(`vector loops of ${type} finish with single iterations`, async () => {
    const source = `
      #include <math.h>
      void kernel(int n, ${type} a, ${type} A[n][n], ${type} B[n][n]) {
        for (int i = 1; i < n; i++)
          for (int j = 1; j < n - 1; j++) A[i][j] -= a * (B[i - 1][j + 1] - B[i][j - 1]) / -B[i][0];
      }`;
    assert.equal((await check(source, "tile i j size=5,7; vectorize j", { n: 17 })).after.vectorLoops, 1);
  });
}

test("a vector loop keeps promoted elements in vectors", async () => {
  const source = readFileSync(new URL("matrix-product.c", gallery), "utf8");
  const steps = "interchange j k; jam k factor=2; jam i factor=2; promote j; vectorize j";
  assert.ok((await check(source, steps, { n: 9 })).after.vectorLoops > 0);
});
