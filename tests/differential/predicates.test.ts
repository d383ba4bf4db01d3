/** Loops under a test on data, which each statement then repeats. */

import { describeCases, kernel } from "./cases.js";

const masked = "int n, int m, double A[n][m], double *mask";
const rows = (body: string) => `\n  for (int i = 0; i < n; i++) {\n    ${body}\n  }`;
const columns = (body: string) => `for (int j = 0; j < m; j++) ${body}`;

describeCases("a loop under a test on data", {
  "is tested once, outside the loop": {
    source: kernel(masked, rows(`if (mask[i] > 0) ${columns("A[i][j] *= 2;")}`)),
    steps: "vectorize j",
    emit: "openmp",
    contains: /if \(m > 0 && mask\[i\] > 0\)\s+#pragma omp simd/,
  },
  "changes places with the loop round the test": {
    source: kernel(masked, rows(`if (mask[i] <= 0) continue;\n    ${columns("A[i][j] += tick(i, j, 0);")}`)),
    steps: "interchange i j",
    order: "b, a",
  },
  "in each arm, with temporaries that are declared outside": {
    source: kernel(
      masked,
      `
  int i, j;
  double s, t;
  for (i = 0; i < n; i++)
    if (mask[i] > 0) {
      for (j = 0; j < m; j++) { t = A[i][j]; P: A[i][j] = t * t; }
    } else {
      s = 2 * mask[i];
      for (j = 0; j < m; j++) Q: A[i][j] += s;
    }`,
    ),
    steps: "parallel i; vectorize P.j; vectorize Q.j",
    emit: "openmp",
    contains: /parallel for/,
  },
  "under two tests, and round a box": {
    source: kernel(
      masked,
      rows(
        `if (mask[i] > -0.5) if (mask[i + 1] < 0.5) ${columns("if (A[i][j] > 0) A[i][j] = i; else A[i][j]--;")}`,
      ),
    ),
    steps: "tile i j size=2,3",
  },
  "whose test reads a variable of the iteration": {
    source: kernel(
      "int n, int m, double *A, double *B, double *C",
      rows(
        `for (int k = 0; k < n; k++) {
      double a = A[i * n + k];
      if (a > 0) ${columns("C[i * m + j] += a * B[k * m + j];")}
    }`,
      ),
    ),
    steps: "jam i factor=2; reverse j",
    overlaps: [{ B: "C" }],
  },
  "whose test reads the array beside what the loop writes": {
    source: kernel(masked, rows("if (m > 0 && A[i][0] > 0) for (int j = 1; j < m; j++) A[i][j] = -A[i][j];")),
    steps: "interchange i j",
  },
  "stays a box if it changes what the test reads": {
    source: kernel(masked, rows(`if (A[i][0] > 0) ${columns("A[i][j] = -A[i][j];")}`)),
    steps: "reverse j",
    refusal: "unknown-loop",
  },
  "stays a box if it changes a variable of the test": {
    source: kernel(masked, rows(`double x = mask[i];\n    if (x > 0) ${columns("A[i][j] = x--;")}`)),
    steps: "reverse j",
    refusal: "unknown-loop",
  },
  "falls back if another array is what the test reads": {
    source: kernel(masked, rows(`if (mask[i] > 0) ${columns("A[i][j] = -1;")}`)),
    steps: "reverse j",
    overlaps: [{ mask: "A" }],
  },
  "keeps the order of a value that passes iterations by": {
    source: kernel(
      masked,
      `\n  double last = 0;${rows(`if (mask[i] > 0) ${columns("last = A[i][j];")}\n    mask[i + n] = last;`)}`,
    ),
    steps: "reverse i",
    illegal: true,
  },
  "leaves its iterator as the last run did": {
    source: kernel(
      masked,
      `\n  int j = -1;${rows("if (mask[i] > 0) for (j = 0; j < i && j < m; j++) A[i][j] = 1;")}\n  mask[n] = j;`,
    ),
    steps: "unroll i factor=2",
  },
  "does not load a bound that the test keeps from being read": {
    source: kernel(
      "int n, double *A, double *mask",
      `\n  int *size = n > 100 ? &n : 0;\n#pragma scop${rows("if (mask[i] > 5) for (int j = 0; j < *size; j++) A[j] = i;\n    mask[i + n] = i;")}\n#pragma endscop`,
    ),
    steps: "unroll i factor=2",
  },
  "makes no promise for the iterations that it skips": {
    source: kernel(
      masked,
      rows(
        `if (mask[i] > 5) { __builtin_assume(n > 7); ${columns("A[i][j] = 0;")} }\n    if (n <= 7) mask[i + n] = i;`,
      ),
    ),
    prelude: "#define __builtin_assume(x)",
    steps: "unroll i factor=2",
  },
});
