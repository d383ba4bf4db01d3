/** Subscripts and steps that are not affine as they stand: data, run-time strides, slices and rings. */

import { describeCases, kernel } from "./cases.js";

const nest = (body: string, first = 0) =>
  `\n  for (int i = ${first}; i < n; i++)\n    for (int j = 0; j < m; j++) ${body}`;
const knapsack = "int n, int m, int T[restrict][16], int *restrict W";
const clamp = "static int clamp(int v, int top) { return v < 0 ? 0 : v > top ? top : v; }";

describeCases("a subscript that is data", {
  "leaves the other subscript exact": {
    source: kernel(knapsack, nest("T[i][j] = T[i - 1][W[j]] + j;", 1)),
    steps: "reverse j",
  },
  "may pick any element of its own row": {
    source: kernel(knapsack, nest("T[i][j] = T[i][W[j]] + j;", 1)),
    steps: "reverse j",
    illegal: true,
  },
  "may leave a row that is not declared": {
    source: kernel(
      "int n, int m, int *restrict T, int *restrict W",
      nest("T[i * m + j] = T[(i - 1) * m + W[j] * W[i]];", 1),
    ),
    steps: "reverse j",
    illegal: true,
  },
  "is bounded by a clamp, for the overlap test": {
    source: kernel(
      "int n, int m, double *A, double *B",
      nest("A[i * m + j] = B[clamp((int)(9 * B[0] * j), n)];"),
      clamp,
    ),
    steps: "interchange i j",
    overlaps: [{ B: "A - n" }, { B: "A - n - 1" }, { B: "A + 1" }],
  },
  "is bounded by a test": {
    source: kernel(
      "int n, double *A, double *B",
      "\n  for (int i = 0; i < n; i++) { int k = 9 * A[i]; if (k >= 0 && k < 5) A[i] = B[k]; }",
    ),
    steps: "reverse i",
    overlaps: [{ B: "A - 4" }, { B: "A - 5" }],
  },
  "is bounded by its type": {
    source: kernel(
      "int n, double *A, double *B",
      "\n  for (int i = 0; i < n; i++) A[i] = B[(unsigned char)(int)(99 * A[i])];",
    ),
    steps: "reverse i",
    overlaps: [{ B: "A - 250" }],
  },
});

const window = nest("for (int k = 0; k < 3; k++) A[i * m + j] += B[(i * s + k) * 40 + j * s];");
const heads = (stride: string) =>
  kernel(
    "int n, int width, int heads, double *A",
    `\n  int size = width / heads;
  for (int t = 0; t < n; t++)
    for (int h = 0; h < heads; h++)
      for (int i = 0; i < ${stride}; i++) A[t * width + h * size + i] += t * h + A[t * width + h * size];`,
  );

describeCases("strides", {
  "a window with a run-time stride is tested for overlap": {
    source: kernel("int n, int m, int s, double *A, double *B", window),
    steps: "interchange i j",
    values: { n: [0, 3], m: [1, 5], s: [-1, 0, 1, 2] },
    overlaps: [{ A: "B + 240" }, { A: "B - 14" }, { A: "B - 60" }],
  },
  "each head has a slice of its own": {
    source: heads("size"),
    steps: "reverse h; reverse t",
    values: { n: [0, 3], width: [4, 12], heads: [1, 2, 4] },
  },
  "a width that the heads do not divide, or that is negative": {
    source: heads("size"),
    steps: "reverse h; reverse t",
    values: { n: [3], width: [-7, 0, 3, 7, 13], heads: [-2, 2, 5] },
    fallsBack: true,
  },
  "a constant number of heads": {
    source: kernel(
      "int n, int width, double *A",
      `
  int size = width / 4;
  for (int t = 1; t < n; t++)
    for (int h = 0; h < 4; h++)
      for (int i = 0; i < size; i++) A[t * width + h * size + i] += A[(t - 1) * width + h * size + i];`,
    ),
    steps: "interchange t h; reverse h",
    values: { n: [0, 3], width: [-8, 3, 4, 12, 14] },
    fallsBack: true,
  },
  "views of arrays that are filled in just before the nest": {
    source: kernel(
      "int n, int m, double *A, double *B",
      `
  Image a = {m, A}, b;
  b.width = m;
  b.pixels = B;${nest("a.pixels[i * a.width + j] += *at(&b, i, j);")}`,
      `typedef struct { int width; double *pixels; } Image;
static double *at(Image *image, int i, int j) { return &image->pixels[i * image->width + j]; }`,
    ),
    steps: "reverse i; tile i j size=4",
    overlaps: [{ A: "B + 1" }],
  },
  "a slice that is too long": { source: heads("size + 1"), steps: "reverse h", illegal: true },
  "rows of a constant pitch are tested to be apart": {
    source: kernel("int n, int m, double *A", nest("A[32 * i + j] = A[32 * i + j] / 2 + j;")),
    steps: "interchange i j",
    values: { m: [0, 9, 32, 33, 70] },
    fallsBack: true,
  },
  "a named constant is a step": {
    source: kernel(
      "int n, double *A",
      "\n  const int four = 4;\n#pragma scop\n  for (int b = 0; b < n; b += four) for (int u = 0; u < four; u++) A[b + u] += b;\n#pragma endscop",
    ),
    steps: "reverse b",
  },
});

const strided = (header: string, body = "A[i] = A[i] / 2 + i;", type = "int") =>
  kernel(`${type} n, ${type} s, double *A`, `\n  ${type} i;\n  for (${header}) ${body}\n  A[-1] = i;`);
const steps = { n: [0, 1, 12, 13], s: [1, 2, 3, 20] };

describeCases("a run-time step", {
  upwards: { source: strided("i = 0; i < n; i += s"), steps: "reverse i", values: steps },
  "to a bound that is included": {
    source: strided("i = 0; i <= n; i += s"),
    steps: "tile i size=2; reverse ti",
    values: steps,
  },
  downwards: {
    source: strided("i = n; i > 0; i -= s", "A[n - i] += i;"),
    steps: "reverse i",
    values: steps,
  },
  unsigned: {
    source: strided("i = 0; i < n; i += s", undefined, "unsigned"),
    steps: "reverse i",
    values: steps,
  },
  "left by `break`": {
    source: strided("i = 0;; i += s", "{ if (i >= n) break; A[i] += i; }"),
    steps: "reverse i",
    values: steps,
  },
  "that is negative": {
    source: strided("i = n; i > 0; i += s", "A[n - i] += i;"),
    steps: "reverse i",
    values: { n: [0, 13], s: [-1, -3] },
    fallsBack: true,
  },
  "that wraps around runs the original": {
    source: strided("i = 7; i < n; i += s", "A[i] += A[7];", "unsigned"),
    steps: "unroll i factor=2",
    values: { n: [0, 13], s: [2, 4294967294] },
    fallsBack: true,
  },
  "with a dependence of one step": {
    source: strided("i = 0; i < n; i += s", "A[i + s] = A[i] + 1;"),
    steps: "reverse i",
    illegal: true,
  },
});

const ring = (read: string) =>
  kernel(
    "int n, int m, double U[2][16]",
    `\n  for (int t = 0; t < m; t++) for (int i = 0; i < n; i++) U[(t + 1) % 2][i] = U[t % 2][i] + ${read};`,
  );

describeCases("rings and flipped indices", {
  "neighbours on a ring": {
    source: ring("U[t % 2][(i + 1) % n] * U[t % 2][(i + n - 1) % n]"),
    steps: "reverse i",
  },
  "the seam of a ring forbids time tiles": {
    source: ring("U[t % 2][(i + 1) % n]"),
    steps: "skew i by=t; tile t i size=4,4",
    illegal: true,
  },
  "an index that each sweep flips": {
    source: kernel(
      "int n, int m, double U[2][16], int *last",
      `\n  int now = 0;
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n; i++) U[1 - now][i] = U[now][i - 1] + U[now][i + 1];
    now ^= 1;
  }
  *last = now;`,
    ),
    steps: "skew i by=t; tile t i size=2,4",
  },
  "three indices that rotate": {
    source: kernel(
      "int n, int m, double U[3][16]",
      `\n  int old = 0, now = 1, next = 2;
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n; i++) U[next][i] = U[now][i - 1] - U[old][i + 1];
    int spare = old; old = now; now = next; next = spare;
  }`,
    ),
    steps: "reverse i",
  },
});
