/** `promote` keeps elements in variables only where no other access can tell. */

import { describeCases, kernel } from "./cases.js";

const arrays = "int n, int m, double A[][40], double X[], double Y[]";
const rows = (body: string, inner = "int j = 0; j < m; j++") => `
  for (int i = 0; i < n; i++)
    for (${inner}) {
      ${body}
    }`;
const steps = "promote i";

describeCases("promote", {
  "a sum stays in a variable, and an empty loop touches nothing": {
    source: kernel(arrays, rows("Y[i] += A[i][j] * X[j];")),
    steps,
    contains: /if \(m > 0\)[\s\S]*double Y_0 = Y\[i\];[\s\S]*Y_0 \+= A\[i\]\[j\] \* X\[j\];\s*Y\[i\] = Y_0;/,
  },
  "arrays that overlap get the original": {
    source: kernel(arrays, rows("Y[i] += A[i][j] * X[j];")),
    steps,
    overlaps: [{ X: "Y" }, { X: "Y + 1" }],
  },
  "an element of an array that cannot be tested for overlap stays in memory": {
    source: kernel(arrays, rows("Y[j] += X[0] + X[(int)A[i][j]];")),
    steps,
    overlaps: [{ X: "Y" }],
    lacks: /X_0/,
  },
  "an element that the loop never meets is kept": {
    source: kernel(arrays, rows("X[i] -= A[i][j] * X[j];", "int j = 0; j < i; j++")),
    steps,
    contains: /X_0 -= /,
  },
  "one that it meets once is not": {
    source: kernel(arrays, rows("X[i] -= A[i][j] * X[j];", "int j = 0; j <= i; j++")),
    steps,
    lacks: /X_0/,
  },
  "nor one that an index array may meet": {
    source: kernel("int n, int m, double X[restrict 64], int P[restrict 64]", rows("X[i] += X[P[j]];")),
    steps,
    lacks: /X_0/,
  },
  "nor one that a macro or a pointer names too": {
    source: kernel(arrays, rows("X[i] += OWN; Y[i] += *(Y + i) / 4 + A[i][j];"), "#define OWN X[i] / 8"),
    steps,
    lacks: /[XY]_0/,
  },
  "a macro's arguments are replaced": {
    source: kernel(arrays, rows("Y[i] = MOST(Y[i], A[i][j]);"), "#define MOST(a, b) ((a) > (b) ? (a) : (b))"),
    steps,
    contains: /Y_0 = MOST\(Y_0, A\[i\]\[j\]\)/,
  },
  "an element that is read on one branch only may not exist": {
    source: kernel(arrays, rows("A[i][j] = A[i][j] > 5 ? X[i + 100000000] : 1;")),
    steps,
    lacks: /X_0/,
  },
  "a subscript is not moved above what it reads": {
    source: kernel(
      "int n, int m, double A[][40], int K[]",
      `int k = 0;${rows("k = j + 1; A[i][k] += 1; A[i][k] *= 2; K[j] = k;")}`,
    ),
    steps,
  },
  "jammed copies share their loads and stores": {
    source: kernel(
      "int n, double A[][40], double B[][40], double C[][40]",
      `
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        C[i][j] += A[i][k] * B[k][j];`,
    ),
    steps: "jam k factor=2; jam i factor=2; promote j; vectorize j; parallel i",
    emit: "openmp",
    contains: /A_3 = A\[i \+ 1\]\[k \+ 1\];[\s\S]*C_1 \+= A_3 \* B_1;/,
  },
  "a recurrence is carried from one iteration to the next but one": {
    source: kernel(arrays, rows("A[i][j] = A[i][j - 1] - A[i][j - 2] / 2;", "int j = 2; j < m; j++")),
    steps,
    contains: /A_0 = A_1;\s*A_1 = A_2;/,
  },
  "downward and by strides too": {
    source: kernel(arrays, rows("A[i][j] += A[i][j + 2];", "int j = m; j > 0; j -= 2")),
    steps,
    contains: /A_0 = A_1;/,
  },
  "narrow types still wrap at each step": {
    source: kernel(
      "int n, int m, unsigned char U[], int V[]",
      rows("U[i] += 100 + V[j]; U[i] /= 1 + (U[i] > 200);"),
    ),
    steps,
    contains: /unsigned char U_0/,
  },
  "flat subscripts keep their text": {
    source: kernel(
      "int n, int m, const double *A, double *C",
      `
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < m; k++)
        C[i * n + j] += A[i * m + k] * A[j * m + k];`,
    ),
    steps,
    contains: /double C_0 = C\[i \* n \+ j\];/,
  },
  "an expanded scalar's cells are kept too": {
    source: kernel(
      arrays,
      `
  for (int i = 0; i < n; i++) {
    double s = X[i];
    for (int j = 0; j < m; j++)
      s += A[i][j];
    Y[i] = s;
  }`,
    ),
    steps: "jam i factor=2; promote j",
    contains: /s_1 \+= A\[i \+ 1\]\[j\]/,
  },
  "a reduction on threads is left to OpenMP": {
    source: kernel(arrays, rows("Y[i] += A[i][j] * X[i];")),
    steps: "promote j; parallel j reduce=Y",
    emit: "openmp",
    tolerance: 1e-12,
    contains: /X_0/,
    lacks: /Y_0/,
  },
  "a call behind a macro gets no hint, of which Clang would warn": {
    source: kernel(arrays, rows("A[i][j] = ROOT(X[i] + 2);"), "#include <math.h>\n#define ROOT(x) sqrt(x)"),
    steps: "promote j; vectorize j",
    contains: /ROOT\(X_0/,
    lacks: /pp_independent/,
  },
  "a type that a macro names keeps that name": {
    source: kernel(
      "int n, int m, float X[], float Y[]",
      ` REAL *Z = Y;\n#pragma scop${rows("Z[i] += X[j] / 3;")}\n#pragma endscop`,
      "#define REAL float",
    ),
    steps,
    contains: /REAL Z_0/,
  },
});
