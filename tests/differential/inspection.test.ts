/** Guards that read data: the range of an index array, and whether the rows behind pointers are apart. */

import { describeCases, kernel } from "./cases.js";

const gather = "int n, int m, float *out, float *table, int *id";
const nest = (body: string) => `\n  for (int i = 0; i < n; i++)\n    for (int j = 0; j < m; j++) ${body}`;

describeCases("an index array that is only read", {
  "bounds a look-up": {
    source: kernel(gather, nest("out[i * m + j] = table[id[i] * m + j];")),
    steps: "parallel i",
    emit: "openmp",
    contains: /id_greatest = id\[/,
  },
  "shows where the table meets the result": {
    source: kernel(gather, nest("out[i * m + j] = table[id[i] * m + j] + 1;")),
    steps: "reverse i",
    overlaps: [{ table: "out - 7 * m" }, { table: "out - 3" }, { table: "out + 5" }],
  },
  "bounds a store, through a variable and a row's pointer": {
    source: kernel(
      gather,
      `
  for (int i = 0; i < n; i++) {
    int r = id[i];
    float *row = table + (r - 1) * m;
    for (int j = 0; j < m; j++) row[j] += out[i * m + j];
  }`,
    ),
    steps: "reverse j",
  },
  "may itself be the array that is written": {
    source: kernel(
      "int n, int *out, int *table, int *id",
      "\n  int i;\n  for (i = 0; i < n; i++) out[i] = table[id[i]];",
    ),
    steps: "reverse i",
    overlaps: [{ out: "id + 1" }, { table: "out" }],
  },
  "is unsigned, and in rows": {
    source: kernel(
      "int n, int m, double *out, double *table, unsigned long *id",
      nest("if (id[i * m + j] > 1) out[i] += table[id[i * m + j]];"),
    ),
    steps: "interchange i j",
  },
  "is not scanned where a test on data may keep it from being read": {
    source: kernel(gather, nest("if (out[i * m + j] > 0) out[i * m + j] = table[id[i]];")),
    steps: "reverse i",
    illegal: true,
  },
  "is not scanned if the loops write it": {
    source: kernel(gather, nest("{ id[i] = j; out[i * m + j] = table[id[i + 1]]; }")),
    steps: "reverse j; reverse i",
    illegal: true,
  },
});

/** The rows lie `gap` apart and out of order, and those of B between those of A. */
const overRows = (loops: string) =>
  kernel(
    "int n, int gap, double *a, double *x",
    `
  double *A[16], *B[16];
  for (int i = 0; i < 16; i++) A[i] = a + gap * (i * 7 % 16), B[i] = A[i] + 16;
  loops(n, A, B, x);`,
    `static void loops(int n, double **A, double **B, double *x) {\n#pragma scop\n  ${loops}\n#pragma endscop\n}`,
  );
const square = (body: string) => `for (int i = 1; i < n; i++)\n    for (int j = 0; j < n; j++) ${body}`;
const apart = { values: { gap: [32, -40] }, names: ["loops"] };

describeCases("rows behind a table of pointers", {
  "are one array, in any order in memory": {
    source: overRows(square("A[i][j] += B[j][i] * x[j] + A[0][j];")),
    steps: "interchange i j; parallel j",
    emit: "openmp",
    ...apart,
  },
  "fall back where they meet each other or another array": {
    source: overRows(square("A[i][j] = A[i][j] / 2 + B[j][i] * x[j];")),
    steps: "interchange i j; reverse j",
    values: { gap: [0, 1, 12, 16, 20, 28, 32] },
    overlaps: [{ x: "a + 7 * gap + 2" }],
    names: ["loops"],
  },
  "keep their dependences": {
    source: overRows(square("A[i][j] = A[i - 1][j + 1];")),
    steps: "interchange i j",
    illegal: true,
  },
  "of two tables that are swapped": {
    source: overRows(`for (int t = 0; t < 3; t++) {
    for (int i = 1; i < n; i++) {
      double *row = B[i];
      for (int j = 0; j < n; j++) row[j] = A[i - 1][j] + A[i][j];
    }
    double **spare = A;
    A = B;
    B = spare;
  }`),
    steps: "parallel i",
    emit: "openmp",
    ...apart,
  },
  "are not followed where the original might not": {
    source: overRows(square("if (A[i][j] > 0) B[i][j] = 1;")),
    steps: "reverse i",
    illegal: true,
  },
  "are not one array if the loops change the table": {
    source: overRows(square("{ A[i][j] += 1; A[i - 1] = B[j]; }")),
    steps: "reverse j",
    illegal: true,
  },
  "with three subscripts": {
    source: kernel(
      "int n, int gap, double *a",
      `
  double *rows[4][4], **A[4];
  for (int i = 0; i < 16; i++) A[i / 4] = rows[i / 4], rows[i / 4][i % 4] = a + gap * (15 - i);
  loops(n, A);`,
      `static void loops(int n, double ***A) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      for (int i = 1; i < n; i++) A[i][j][k] += A[i - 1][j][k];
#pragma endscop
}`,
    ),
    steps: "interchange k i",
    values: { n: [0, 1, 3, 4], gap: [0, 1, 4] },
    fallsBack: true,
    names: ["loops"],
  },
});
