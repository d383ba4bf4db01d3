/** Each kind of nest that `auto` knows gets its treatment, and keeps its result past the first tile. */

import { describeCases, kernel } from "./cases.js";

const matrix = "int n, double A[n][n]";
const vectors = `${matrix}, double X[], double Y[], double Z[]`;
const common = { steps: "auto", values: { n: [0, 1, 5, 31, 32, 33, 64, 75] }, emit: "openmp" } as const;

describeCases("auto", {
  "an elimination updates its trailing part in register tiles": {
    ...common,
    source: kernel(
      matrix,
      `
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      A[i][k] /= 40 + A[k][k];
      for (int j = k + 1; j < n; j++)
        A[i][j] -= A[i][k] * A[k][j];
    }`,
    ),
    contains: /tk \+= 32[\s\S]*parallel for[\s\S]*A_11 -= A\[i \+ 5\]\[k\] \* .*A_packed/,
  },
  "so does a factorisation that is written by rows": {
    ...common,
    source: kernel(
      matrix,
      `
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      for (int k = 0; k < j; k++)
        A[i][j] -= A[i][k] * A[j][k];
      A[i][j] /= 40 + A[j][j];
    }`,
    ),
    contains: /A_11 -= .*A_packed/,
  },
  "a triangular solve keeps its rows whole, four at a time": {
    ...common,
    source: kernel(
      vectors,
      `
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++)
      X[i] -= A[i][j] * X[j];
    X[i] /= 40 + A[i][i];
  }`,
    ),
    contains: /parallel for[\s\S]*= X\[i \+ 3\];\s*for \(int j = 0; j < ti; j\+\+\)/,
  },
  "batches and heads go outermost, with the nests of attention inside them": {
    ...common,
    values: { n: [0, 1, 3, 6, 9] },
    source: kernel(
      "int n, double P[restrict n][n][n][n], double V[restrict n][n][n][n], double Q[restrict n][n][n][n]",
      `
  for (int b = 0; b < n; b++)
    for (int t = 0; t < n; t++)
      for (int h = 0; h < n; h++) {
        for (int s = 0; s <= t; s++)
          for (int i = 0; i < n; i++) {
            P[b][h][t][s] += V[b][s][h][i] * 0.5;
            V[b][s][h][i] += Q[b][t][h][i] * 0.25;
          }
        for (int s = 0; s <= t; s++)
          for (int i = 0; i < n; i++) V[b][s][h][i] -= P[b][h][t][s] * Q[b][t][h][i];
      }`,
    ),
    contains: /parallel for collapse\(2\).*\n *for \(.* b = .*\n *for \(.* h = /,
    lacks: /omp parallel[\s\S]*omp parallel/,
  },
  "a sum over two loops is a contraction": {
    ...common,
    values: { n: [0, 1, 5, 17, 26] },
    source: kernel(
      "int n, double W[restrict n][n], double X[restrict n][n][n], double D[restrict n][n][n]",
      `
  for (int o = 0; o < n; o++)
    for (int b = 0; b < n; b++)
      for (int t = 0; t < n; t++)
        for (int i = 0; i < n; i++) W[o][i] += X[b][t][i] * D[b][t][o];`,
    ),
    contains: /o \+= 6\)[\s\S]*X_packed/,
  },
  "shortest paths are parallel on both sides of the pivot": {
    ...common,
    source: kernel(
      "int n, int D[n][n]",
      `
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        D[i][j] = D[i][j] < D[i][k] + D[k][j] ? D[i][j] : D[i][k] + D[k][j];`,
    ),
    contains: /parallel for.*\s*for \(\w[\w ]* i = 0;[\s\S]*simd[\s\S]*parallel for/,
  },
  "sums in a private scalar run side by side": {
    ...common,
    source: kernel(
      vectors,
      `
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < n; j++)
      s += A[i][j];
    X[i] = s;
  }`,
    ),
    contains: /parallel for[\s\S]*s_3 \+= A\[i \+ 3\]\[j\]/,
  },
  "two passes over one matrix become one": {
    ...common,
    source: kernel(
      vectors,
      `
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      Y[i] += A[i][j] * X[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      Z[i] += A[j][i] * X[j];`,
    ),
    contains: /Y_3 \+= [^;]*;[\s\S]*?Z_0 \+= A\[i \+ 3\]/,
  },
  "passes stay apart where the second needs all of the first": {
    ...common,
    source: kernel(
      vectors,
      `
  for (int i = 0; i < n; i++)
    X[i] = 2 * Y[i];
  for (int i = 0; i < n; i++)
    Z[i] = X[n - 1 - i] + Y[i];`,
    ),
    contains: /X\[i\] = 2 \* Y\[i\];\s*#pragma/,
  },
  "a nest that cannot be improved is only marked": {
    ...common,
    source: kernel(vectors, "\n  for (int i = 0; i < n; i++)\n    X[i] += Y[i] * Z[0];"),
    contains: /simd.*\s*for \([^)]*\)\s*X\[i\] \+= Y\[i\] \* Z\[0\];/,
  },
});
