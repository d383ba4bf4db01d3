/** Explicit vectors: `vectorize … width=`, the rules of `auto` that use them, and `bypass`. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.js";
import { type Case, describeCases, kernel } from "./cases.js";
import { type Build, compileErrors, rewrite } from "./harness.js";

const builds: Build[] = [
  ["gcc", "-O1", "-fopenmp"],
  ["clang-19", "-O1", "-fopenmp"],
];
const row = (types: string, body: string, more: Partial<Case> = {}): Case => ({
  source: kernel(`int n, ${types}`, `for (int i = 0; i < n; i++) ${body}`, "#include <math.h>"),
  steps: "vectorize i width=8",
  values: { n: [0, 1, 3, 4, 7, 8, 9, 15, 16, 29] },
  contains: /vector_size/,
  ...more,
});

describeCases(
  "vectorize with a width",
  {
    "does not share a thread's copy of a scalar among its lanes": {
      source: kernel(
        "int n, int m, double A[][40], double B[][40], double X[]",
        `double s = 3;
#pragma scop
        for (int i = n - 1; i >= 0; i--) for (int j = 0; j < m; j++) { if (n > 4) s = A[i][j]; B[i][j] = s; }
#pragma endscop
        X[0] = s;`,
      ),
      steps: "parallel i; vectorize i width=4",
      emit: "openmp",
    },
    "nor its copy of a scratch array": row("double *A, double *t", "{ t[0] = A[i] * 2; A[i] = t[0] + 1; }", {
      steps: "parallel i; vectorize i width=4",
      emit: "openmp",
      contains: /t_private/,
    }),
    "keeps C's conversions": row(
      "float *F, double *D, short *S, unsigned *U",
      "{ F[i] += 0.1 * F[i] + S[i]; S[i] *= 9000; D[i] = U[i] - 5; U[i] = -7 * F[i] < S[i]; }",
      { contains: /__builtin_convertvector/ },
    ),
    "keeps the sign of a zero": row("double *A, double *B", "{ A[i] = -0.0; B[i] = -(B[i] * 0); }"),
    "divides in no lane that is off": row("int *A, int *B", "if (B[i]) A[i] = 100 / B[i] + 100 % B[i];"),
    "overflows in no lane that is off": row("int *A", "A[i] = A[i] < 2 ? A[i] * 2000000000 : -A[i];"),
    "loads in no lane that is off": row(
      "int *P, double *restrict A, double *B",
      "A[i] = P[i] < 1 && B[P[i] * 1000000000000L] > 0 ? 1 : 2;",
    ),
    "calls once for each iteration": row("double *A", "A[i] = A[i] > 0 ? tick(i, 0, 0) : tick(0, 0, 0);"),
    "keeps a forward dependence": row(
      "double *A, double *B",
      "{ A[i] = A[i + 1] * 2; B[i] = B[i + 2] + A[i]; }",
    ),
    "refuses a backward one": row("double *A", "A[i + 1] = A[i] * 2;", { illegal: true }),
    "takes one that is no shorter than the width": row("double *A", "A[i + 8] = A[i] * 2;"),
    "adds to a histogram one lane after another": row(
      "unsigned *restrict H, int *restrict P, int *restrict Q",
      "{ Q[i] = P[i] + 1; H[P[i]] += 3; }",
    ),
    "reads an element as often as it is named": row(
      "double *A, double *B",
      "for (int k = 0; k < 3; k++) A[i] = A[i] * A[i] + A[i] * B[k];",
      { contains: /A_0 = A_0 \* A_0 \+ A_0 \* B\[k\]/ },
    ),
    "holds no element that a neighbour reads": row(
      "double A[][40]",
      "for (int k = 0; k < 3; k++) A[1][i] += A[k][i];",
      { lacks: /A_0/ },
    ),
    "stores no element that the original leaves alone": row(
      "double *A, double B[][40]",
      "for (int k = 0; k < 5; k++) if (B[k][i] > A[i]) A[i] = B[k][i];",
      { contains: /if \(mask\w*\[lane\]\)\s*A\[i \+ lane\] = A_0\[lane\]/ },
    ),
    "has a width that is no power of two": row("float *A", "A[i] = sqrtf(A[i] * A[i] + i);", {
      steps: "vectorize i width=7",
    }),
    "tests a macro whose type it spells out": {
      source: kernel(
        "int n, float *A",
        "for (int i = 0; i < n; i++) A[i] = A[i] * SCALE + 1;",
        "#ifndef SCALE\n#define SCALE 3\n#endif",
      ),
      steps: "vectorize i width=4",
      prelude: "#define SCALE 0.1",
      fallsBack: true,
      contains: /vector_size/,
    },
    "leaves a loop alone that vectors cannot do": row("int *A", "while (A[i] > 2) A[i]--;", {
      contains: /vi = i/,
      lacks: /vector_size/,
    }),
  },
  builds,
);

const sizes = { n: [0, 1, 5, 6, 13, 37], m: [0, 3, 8, 21, 40], p: [0, 1, 9] };
const contraction = (arrays: string, body: string, contains: RegExp): Case => ({
  source: kernel(`int n, int m, int p, ${arrays}`, body, "#include <math.h>"),
  steps: "auto",
  emit: "openmp",
  values: sizes,
  contains,
});
const [rows, columns, sum] = [
  ["i", "n"],
  ["j", "m"],
  ["k", "p"],
].map(([name, end]) => `for (int ${name} = 0; ${name} < ${end}; ${name}++)`);

describeCases(
  "auto on contractions",
  {
    "a product keeps six rows of two vectors in variables": contraction(
      "double A[n][p], double B[p][m], double C[n][m]",
      `${rows} ${sum} ${columns} C[i][j] += A[i][k] * B[k][j];`,
      /C_11 \+= A\[i \+ 5\]\[k\] \* \*\(pp_f64x4 \*\)&B_packed/,
    ),
    "a linear layer packs its weights across": contraction(
      "float *x, float *w, float *b, float *y",
      `${rows} ${columns} { float s = b[j]; ${sum} s += x[i * p + k] * w[j * p + k]; y[i * m + j] = s > 0 ? s : 0; }`,
      /s_11 \+= .*&w_packed/,
    ),
    "a triangle packs one of two accesses to an array": contraction(
      "double A[n][p], double C[n][n]",
      `${rows} for (int j = 0; j <= i; j++) ${sum} C[i][j] += A[i][k] * A[j][k];`,
      /C_0 \+= A\[i\]\[k\] \* \*\(pp_f64x4 \*\)&A_packed/,
    ),
    "so does one whose rows start at the diagonal": contraction(
      "double A[p][m], double C[m][m]",
      `for (int i = 0; i < m; i++) for (int j = i + 1; j < m; j++) ${sum} C[i][j] += A[k][i] * A[k][j];`,
      /C_11 \+= A\[k\]\[i \+ 5\] \* \*\(pp_f64x4 \*\)&A_packed/,
    ),
    "min-plus on bytes": contraction(
      "unsigned char *A, signed char *B, int *C",
      `${rows} ${columns} ${sum} if (A[i * p + k] + B[k * m + j] < C[i * m + j]) C[i * m + j] = A[i * p + k] + B[k * m + j];`,
      /pp_i32x8 C_11 =/,
    ),
    "the nearest of several centres": contraction(
      "float *X, float *C, int *label",
      `${rows} { float best = 9; int at = 0;
        ${columns} { float d = 0; ${sum} d += fabsf(X[i * p + k] - C[j * p + k]); if (d < best) { best = d; at = j; } }
        label[i] = at; }`,
      /X_packed/,
    ),
    "a filter runs along its outer loop": contraction(
      "float *x, float *h, float *y",
      `for (int i = 0; i < 3 * n; i++) { float s = 0; ${sum} s += h[k] * x[i + k]; y[i] = s; }`,
      /s_7 \+= h\[k\]/,
    ),
    "rows that share a scratch array get one each": contraction(
      "double A[n][m], double B[m][m], double *t",
      `${rows} {
        ${columns} { t[j] = 0; for (int k = 0; k < m; k++) t[j] += A[i][k] * B[k][j]; }
        ${columns} A[i][j] = t[j];
      }`,
      /t_11 \+= A\[i \+ 5\]\[k\]/,
    ),
    "a solve, whose rows depend on each other": contraction(
      "double L[n][n], double B[n][m]",
      `${columns} ${rows} { for (int k = 0; k < i; k++) B[i][j] -= L[i][k] * B[k][j]; B[i][j] *= L[i][i]; }`,
      /B_0 -= L\[i\]\[k\]/,
    ),
  },
  builds,
);

const scaling = kernel("int n, double *A", "for (int i = 0; i < n; i++) A[i] = tick(i, 0, 0);");
const sweep = kernel("int n, double *A", "for (int i = 0; i < n; i++) A[i] *= 2;");

describeCases("bypass", {
  "small inputs are not trapped": {
    source: sweep,
    steps: "tile i size=4; bypass work=8",
    values: { n: [0, 7, 8, 9] },
    contains:
      /if \(n >= 8\) \{?[\s\S]*Small inputs: the original code\s*for \(int i = 0; i < n; i\+\+\) A\[i\] \*= 2;/,
  },
});

test("after bypass, a GCC build whose registers are too narrow gets the original code", {
  skip: process.arch !== "x64",
}, async () => {
  const hasVectors = async (steps: string, ...flags: string[]) => {
    const { code } = await createEngine().codegen({ source: sweep, steps, target: "avx2" });
    return execFileSync("gcc", ["-E", "-xc", ...flags, "-"], { input: code }).includes("vector_size");
  };
  assert.equal(await hasVectors("vectorize i width=4; bypass work=8", "-mno-avx"), false);
  assert.equal(await hasVectors("vectorize i width=4; bypass work=8", "-mavx2"), true);
  assert.equal(await hasVectors("vectorize i width=4", "-mno-avx"), true);
});

test("after bypass, vectors have 16 bytes unless a target is named", async () => {
  const request = { source: sweep, steps: "vectorize i width=4; bypass work=8" };
  const { code = "" } = await createEngine().codegen(request);
  assert.deepEqual(code.match(/vector_size\(\d+\)/g), ["vector_size(16)"]);
  assert.match(
    (await createEngine().codegen({ ...request, target: "avx2" })).code ?? "",
    /vector_size\(32\)/,
  );
});

test("bypass warns where it cannot tell the work", async () => {
  const { diagnostics } = await createEngine().codegen({ source: scaling, steps: "bypass work=8" });
  assert.ok(diagnostics.some(({ code }) => code === "work-unknown"));
});

test("vectors compile wherever the input did", async () => {
  const source = `void kernel(int n, float *A, float *B) {
  int i, k;
  for (i = 0; i < n; i++) {
    float s = 0;
    for (k = 0; k < n; k++) s += B[k * n + i] > 0 ? B[k] : 1;
    A[i] = s;
  }
}\n`;
  const code = await rewrite({ source, steps: "vectorize i width=8" });
  assert.match(code, /vector_size/);
  const strict = ["-c", "-std=c89", "-pedantic", "-Wall", "-Wextra", "-Werror"];
  for (const flags of [strict, [...strict, "-U__GNUC__"]]) assert.equal(compileErrors(code, flags), "");
});
