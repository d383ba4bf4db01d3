/** Pointers that a function sets up for its loops. */

import { describeCases, kernel } from "./cases.js";

const vectors = "int n, double *A, double *B";
const loop = (body: string) => `\n  for (int i = 0; i < n; i++) ${body}`;
const library = "#include <stdlib.h>\n#include <stdio.h>";
const many = Array.from({ length: 24 }, (_, k) => k);

describeCases("pointers that are set before a nest", {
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
