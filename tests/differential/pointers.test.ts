/** Pointers that a function sets up for its loops. */

import { describeCases, kernel } from "./cases.js";

const vectors = "int n, double *A, double *B";
const loop = (body: string) => `\n  for (int i = 0; i < n; i++) ${body}`;
const library = "#include <stdlib.h>\n#include <stdio.h>";
const many = Array.from({ length: 24 }, (_, k) => k);

describeCases("pointers that are set before a nest", {
  "rows that an earlier loop points into a flat array": {
    source: kernel(
      "int n, int m, double *A",
      `
  double *rows[64];
  for (int k = 0; k < n; k++) rows[k] = A + k * m;
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++) rows[i][j] += rows[i - 1][j];`,
    ),
    steps: "interchange i j",
  },
  "memory from `malloc` needs no overlap test": {
    source: kernel(
      "int n, double *A",
      `\n  double *t = malloc((n + 1) * sizeof *t);${loop("P: t[i] = A[i] * A[i];")}${loop("Q: A[i] = t[i] + 1;")}\n  free(t);`,
      library,
    ),
    steps: "fuse P.i Q.i",
    lacks: /APART/,
  },
  "one that is sometimes an argument is tested": {
    source: kernel(
      vectors,
      `\n  double *t = B;\n  if (n > 9) t = calloc(n + 1, sizeof *t);${loop("A[i] = t[i + 1] + 1;")}\n  if (n > 9) free(t);`,
      library,
    ),
    steps: "reverse i",
    overlaps: [{ B: "A" }],
  },
  "a bound that is loaded before a call stays fixed": {
    source: kernel(
      "int *size, double *A",
      `\n  int n = size[0];\n  fflush(stdout);${loop("A[i + n] += A[i];")}\n  fflush(stdout);`,
      library,
    ),
    steps: "reverse i",
  },
  "any number of arrays may overlap": {
    source: kernel(
      "int n, int gap, double *A",
      `\n  double ${many.map((k) => `*p${k} = A + ${k} * gap`).join(", ")};\n#pragma scop${loop(`p0[i] = ${many.map((k) => `p${k}[i]`).join(" + ")};`)}\n#pragma endscop`,
    ),
    steps: "reverse i",
    fallsBack: true,
  },
  "rows of complex numbers, with a line marker in the nest": {
    source: kernel(
      "int n, double *A",
      `\n  double complex (*C)[16] = (void *)A;${loop('\n# 40 "other.c"\n    for (int j = 0; j < n; j++) C[j][i] = conj(C[j][i]) * I + i;')}`,
      "#include <complex.h>",
    ),
    steps: "interchange i j",
  },
});

const sweeps = (sweep: string, swap: string) => `
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n - 1; i++) ${sweep}
    ${swap}
  }`;
const buffers = "int n, int m, double *A, double *B, double *C";
const twoBuffers = sweeps(
  "B[i] = 0.3 * (A[i - 1] + A[i] + A[i + 1]);",
  "double *spare = A; A = B; B = spare;",
);

describeCases("buffers that are swapped after each sweep", {
  "are tiled in time": {
    source: kernel(buffers, twoBuffers),
    steps: "skew i by=t; tile t i size=3,4",
    contains: /t % 2 == 0 \? B : A/,
  },
  "need the skew for that": {
    source: kernel(buffers, twoBuffers),
    steps: "tile t i size=3,4",
    illegal: true,
  },
  "fall back where they overlap": {
    source: kernel(buffers, twoBuffers),
    steps: "reverse i",
    overlaps: [{ B: "A + 1" }],
  },
  "are the right way round for later code": {
    source: kernel(buffers, `\n#pragma scop${twoBuffers}\n#pragma endscop\n  A[0] = 1;\n  B[0] = 2;`),
    steps: "skew i by=t; interchange t i",
  },
  "go round in threes, and stay out of registers": {
    source: kernel(
      buffers,
      sweeps("C[i] = 2 * B[i] - A[i] + B[i - 1] * B[i + 1];", "double *old = A; A = B; B = C; C = old;"),
    ),
    steps: "skew i by=t; tile t i size=2,4; promote i",
  },
  "on threads and in vectors": {
    source: kernel(buffers, twoBuffers),
    steps: "vectorize i width=4; parallel i",
    emit: "openmp",
  },
});
