/** The guard is safe to evaluate wherever the original is safe to run, and passes only where the model holds. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.js";
import { describeCases, kernel } from "./cases.js";

/** A file whose function `work` is transformed, and whose kernel calls it. */
function calling(work: string, call: string, preamble = "") {
  return { source: kernel("int n, double *A", `\n  ${call}`, `${preamble}\n${work}`), function: "work" };
}
const leaving = "#include <setjmp.h>\n#include <stddef.h>\nstatic jmp_buf out;\nstruct list { int length; };";
const withNull = "struct list list = {n};\n  if (!setjmp(out)) work(A, n > 2 ? &list : NULL);";

describeCases("the guard", {
  "loads no bound before the test on data that protects it": {
    ...calling(
      `static void work(double *restrict A, const struct list *list) {
  if (A[0] < 9 && !list) longjmp(out, 1);
  for (int i = 0; i < list->length; i++) A[i] *= 2;
}`,
      withNull,
      leaving,
    ),
    fallsBack: true,
  },
  "loads no bound that an earlier iteration's error path cuts off": {
    ...calling(
      `static void work(double *restrict A, const struct list *list) {
  for (int i = 0; i < 4; i++) {
    if (i == 3) for (int j = 0; j < list->length; j++) A[j] *= 2;
    if (!list) longjmp(out, 1);
  }
}`,
      withNull,
      leaving,
    ),
    fallsBack: true,
  },
  "follows no pointer that the region sets through another name": {
    ...calling(
      `static void work(double *restrict A, int **slot, int **same, int *length) {
  *slot = length;
  for (int i = 0; i < **same; i++) A[i] *= 2;
}`,
      "int *volatile none = 0, *slot = none;\n  work(A, &slot, &slot, &n);",
    ),
    fallsBack: true,
  },
  "starts at the first element that is touched": {
    source: kernel(
      "double A[], double B[]",
      "\n  for (int r = 0; r < 6; r++)\n    for (int c = 0; c < 6; c++) B[r * 8 + c] = A[r * 8 + c + 18];",
    ),
    steps: "reverse r",
    contains: /&A\[18\], &A\[64\], &B\[0\], &B\[46\]/,
  },
  "takes no address of an element that may not exist": {
    source: kernel(
      "int n, double *A, double *B",
      "\n  for (int i = 0; i < n; i++) if (A[i] > 5) B[i + 1000000] = 0;",
    ),
    steps: "reverse i",
    lacks: /&B\[/,
  },
  "puts no bound on a pointer that is tested for null": {
    source: kernel(
      "long n, long m, double *A, double *B",
      "\n  for (long i = 0; i < n; i++)\n    for (long j = 0; j < m; j++) if (B) A[i * m + j] += B[j];",
    ),
    steps: "tile i j size=4,4",
    lacks: /address/,
  },
  "bounds only the distance between two pointers": {
    ...calling(
      "static void work(double *p, double *end) {\n  for (; p != end; p++) *p *= 2;\n}",
      "work(A, A + n);",
    ),
    steps: "tile c0 size=4",
    lacks: /address/,
  },
  "does not take a parameter's length for its extent": {
    source: kernel("int n, int *I, int A[2], int *B", "\n  for (int i = 0; i < n; i++) B[i] = A[I[i]];"),
    steps: "reverse i",
    overlaps: [{ B: "A + 3" }],
  },
  "tests arrays of different types": {
    ...calling(
      "static void work(int n, const double *in, float *out) {\n  for (int i = 0; i < n; i++) out[i] = in[i];\n}",
      "work(n, A, (float *)A);",
    ),
    steps: "reverse i",
    fallsBack: true,
  },
});

async function trustedIn(source: string) {
  const { regions } = await createEngine().analyze({ source });
  return regions[0].assumptions.filter(({ kind }) => kind === "trusted").map(({ condition }) => condition);
}

test("what no guard can test is listed", async () => {
  const gather =
    "void f(int n, int *restrict I, float *A, double *B) { for (int i = 0; i < n; i++) B[i] = A[I[i]]; }";
  assert.deepEqual(await trustedIn(gather), ["A and B do not overlap"]);
  assert.deepEqual(await trustedIn(gather.replace("I[i]", "i")), []);
  assert.deepEqual(await trustedIn("for (i = 0; i < n; i++) A[i] = f(i) + sqrt(A[i]);"), [
    "f is pure",
    "errno is not read",
  ]);
  assert.deepEqual(await trustedIn("for (i = 0; i < n; i++) A[i] = fabs(A[i]);"), []);
});
