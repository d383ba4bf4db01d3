/** A variable keeps its meaning when new code gives it another place or another declaration. */

import { describeCases, kernel } from "./cases.js";
import { everyBuild } from "./harness.js";

const vectors = "int n, double *restrict A, double *restrict B";
const matrix = "int n, double A[restrict][40], double *restrict B";
const loop = (body: string) => `\n  for (int i = 0; i < n; i++) {\n    ${body}\n  }`;
const sumsRow = (target: string) => `for (int j = 0; j < n; j++) ${target} += A[j][i];`;

describeCases("memory that is reached in two ways", {
  "a sum through a pointer stays one variable under auto": {
    source: kernel(matrix, loop(`double s = 0, *p = &s; ${sumsRow("*p")} B[i] = s;`)),
    steps: "auto",
  },
  "a scalar with a pointer to it is not expanded": {
    source: kernel(vectors, loop("double s = A[i]; double *p = &s; B[i] = *p;")),
    steps: "expand s; distribute i",
    refusal: "cannot-expand",
  },
  "nor does `jam` give it cells": {
    source: kernel(matrix, loop(`double s = 0, *p = &s; ${sumsRow("*p")} B[i] = s;`)),
    steps: "jam i factor=2",
    illegal: true,
  },
  "a local does not hide what a pointer points to": {
    source: kernel(
      vectors,
      `\n  double *p = &level;${loop("double level[3] = {1, 2, 3}; B[i] = *p + level[sizeof level / 8 - 1];")}`,
      "static double level = 5;",
    ),
    steps: "reverse i",
  },
  "a global that a function reads is not expanded": {
    source: kernel(
      vectors,
      loop("level = A[i]; B[i] = twice();"),
      "static double level;\nstatic double once(void) { return level; }\nstatic double twice(void) { return 2 * once(); }",
    ),
    steps: "expand level; distribute i",
    refusal: "cannot-expand",
  },
  "a scalar that a call only borrows is expanded": {
    source: kernel(vectors, loop("int e; A[i] = frexp(A[i], &e); B[i] = e;"), "#include <math.h>"),
    steps: "expand e; distribute i",
    contains: /&e_cells\[/,
  },
  "an array with a pointer into it is not private": {
    source: kernel(vectors, loop("double t[2]; double *p = t + 1; *p = A[i]; B[i] = t[1];")),
    steps: "parallel i",
    illegal: true,
  },
  "an array that a helper fills is private": {
    source: kernel(
      vectors,
      loop("double t[2]; fill(t, A[i]); B[i] = t[0] * t[1];"),
      "static void fill(double *t, double x) { t[0] = x; t[1] = x + 1; }",
    ),
    steps: "parallel i",
    emit: "openmp",
    contains: /omp parallel for\n.*\{\n\s*double t\[2\];/,
  },
  "a pointer keeps the value that it was given, though its source moves on": {
    source: kernel(
      "int n, double *restrict A, double *restrict B, int *restrict I",
      `\n  double *start = A;${loop("*A += 1; A += I[i];")}${loop("B[i] = start[i];")}`,
    ),
  },
  "a sum through a pointer is no reduction of the scalar": {
    source: kernel(vectors, `\n  double s = 0, *p = &s;${loop("*p += A[i];")}\n  B[0] = s;`),
    steps: "parallel i reduce=s",
    refusal: "unknown-reduction",
  },
  "two names of one global are tested for overlap": {
    source: kernel(
      "int n, double *A",
      `\n#pragma scop${loop("first[i + 1] = second[i] + A[i];")}\n#pragma endscop\n  A[0] = first[n];`,
      'static double first[64];\nstatic double second[64] __attribute__((alias("first")));',
    ),
    steps: "reverse i",
    fallsBack: true,
  },
});

const reversed = (body: string, preamble = "") => ({
  source: kernel(vectors, loop(body), preamble),
  steps: "reverse i",
});
const large = (name: string, length: string) =>
  `{\n  double ${name}[${length}];${loop(`${name}[i] = A[i];`)}${loop(`B[i] += ${name}[n - 1 - i];`)}\n  }`;

describeCases(
  "declarations that move",
  {
    "a length from a string": reversed('char s[] = "a\\tb" "c"; B[i] = s[i % 4] + sizeof s;'),
    "a length from a string with a numeric escape": reversed('char s[] = "\\x41z"; B[i] = s[i % 2];'),
    "a length from designators": reversed("int t[] = {[3] = i, 7}; B[i] = t[i % 5];"),
    "a length from a list without inner braces": reversed("double m[][2] = {1, 2, A[i], 4}; B[i] = m[1][0];"),
    "const by a typedef": reversed("fixed x = A[i]; B[i] = x * x;", "typedef const double fixed;"),
    "a const array by a typedef": reversed(
      "pair p = {A[i], 2}; B[i] = p[0] * p[1];",
      "typedef const double pair[2];",
    ),
    "a const member": reversed("struct box b = {A[i]}; B[i] = b.x;", "struct box { const double x; };"),
    "a type without a name": reversed(
      "point p = {A[i]}; B[i] = p.x;",
      "typedef const struct { double x; } point;",
    ),
    "a type from the initialiser": reversed("__auto_type x = A[i]; B[i] = x;"),
    "a vector type": reversed(
      "double v __attribute__((vector_size(16))) = {A[i], 1}; v += v; B[i] = sizeof(double);",
    ),
    "an alignment": {
      ...reversed("_Alignas(1024) double t[2]; t[0] = A[i]; B[i] = t[0];"),
      contains: /_Alignas\(1024\) double t\[2\];\s*for/,
    },
    "an alignment by an attribute": reversed(
      "char t[3] __attribute__((aligned(4096))); t[0] = 1; B[i] = t[0] + (unsigned long)t % 4096;",
    ),
    "restrict is not stretched over other iterations": {
      ...reversed("double *restrict p = A[i] > 0 ? B : B + 20; p[i] = 1;"),
      steps: "tile i size=2",
      lacks: /restrict p;/,
    },
    "a compound literal lasts to the end of its block": {
      ...reversed("double *p = (double[]){2, 3}; B[i] = p[0] + p[1];"),
      steps: "unroll i factor=2",
    },
    "a name does not hide an enumerator behind a macro": reversed(
      "{ double step = A[i]; B[i] = step; } B[i] += STEP;",
      "enum { step = 5 };\n#define STEP step",
    ),
    "a name does not hide a length of another local": {
      source: kernel(
        "int n, int m, double *restrict A",
        loop("{ double m = A[i]; A[i] = m * m; } double t[m + 1]; t[m] = A[i]; A[i] += t[m] + sizeof t;"),
      ),
      steps: "reverse i",
    },
    "an array stays in its branch": {
      source: kernel(
        vectors,
        `\n  if (n < 100) ${large("t", "n + 1")} else\n    for (int i = 0; i < 4; i++) B[i] = 1;`,
      ),
      values: { n: [3, 200000000] },
    },
    "an array stays in a loop that does not run": {
      source: kernel("int n, int m, double *A", loop("double t[m]; t[m - 1] = A[i]; A[i] = t[m - 1] * 2;")),
      steps: "reverse i",
      values: { n: [0], m: [4, 200000000] },
      fallsBack: true,
    },
    "arrays of three blocks do not share the stack": {
      source: kernel(vectors, ["t", "u", "v"].map((name) => large(name, "n + 500000")).join("\n  ")),
    },
  },
  [everyBuild[0], everyBuild[3]],
);
