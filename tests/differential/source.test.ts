/** C as people write it: its types, names, macros and control flow all survive a new order. */

import { describeCases, kernel } from "./cases.js";

const sizes = "int n, int m, double A[][40]";
const nest = (body: string, type = "int") => `
  for (${type} i = 0; i < n; i++)
    for (${type} j = 0; j < m; j++) {
      ${body}
    }`;
const swapped = { steps: "interchange i j", order: "b, a" };
const skewed = { steps: "skew j by=i factor=2; interchange i j" };
const update = "A[i][j] += tick(i, j, 0);";

describeCases("substituted values", {
  "keep their precedence": {
    source: kernel(
      sizes,
      nest("A[i][j] = 3 * j - -j + 100 / (j + 1) % 7 - j * j + (double)j / 4 + !j + ~j + (j << 2);"),
    ),
    ...skewed,
  },
  "stay whole in a careless macro": {
    source: kernel(
      sizes,
      nest("A[i][j] = SQUARE(j) + NEGATE(j);"),
      "#define SQUARE(x) x * x\n#define NEGATE(x) -x",
    ),
    ...skewed,
  },
  "reach a macro's body": {
    source: kernel(sizes, nest("HERE += 2 * i + j;"), "#define HERE A[i][j]"),
    ...skewed,
  },
  "still wrap when unsigned": {
    source: kernel(
      "unsigned n, unsigned m, double A[][40]",
      nest("A[i][j] = (j - 3) + (i - j) / 2 + (j - 1 < 2);", "unsigned"),
    ),
    ...skewed,
  },
  "are int next to an unsigned": {
    source: kernel(sizes, nest("A[i][j] = (j - 5) + 1u + sizeof j;")),
    ...skewed,
  },
  "stay long when unrolled": {
    source: kernel(
      "int n, double X[]",
      "\n  for (long i = 0; i < 4; i++)\n    X[i] += i * 2000000000 + (i << 40);",
    ),
    steps: "unroll i",
  },
  "stay narrow": {
    source: kernel("short n, short m, double A[][40]", nest("A[i][j] = sizeof i + sizeof j + j;", "short")),
    ...skewed,
  },
  "pass through `...` as they did": {
    source: kernel(
      sizes,
      nest("A[i][j] = second(0, j, 0.5, i);"),
      "#include <stdarg.h>\n__attribute__((const)) static double second(int k, ...) {\n  va_list v;\n  va_start(v, k);\n  k = va_arg(v, int);\n  return k + va_arg(v, double);\n}",
    ),
    ...skewed,
  },
  "are not captured by a box's own variable": {
    source: kernel(sizes, nest("if (A[i][j] > 0) { int p = 3; A[i][j] += p * j; }")),
    steps: "tile i j size=2,2 as=o,q; unroll j",
  },
});

describeCases("names", {
  "of the program are not hidden": {
    source: kernel(
      "int c0, int c1, double A[][40]",
      `
  int i, j, ii = 2, jj = 3, i_ = 5, min = 7, pp_min = 11, floord = 13;
#pragma scop
  for (i = -c0; i < c0; i++)
    for (j = 0; j < c1; j++)
      A[i][j] = (A[i][j] + ii) * jj + i_ * min - pp_min * floord;
#pragma endscop`,
    ),
    steps: "tile i j size=4,4",
  },
  "of two locals stay apart in a fused loop": {
    source: kernel(
      "int n, double t, double X[], double Y[]",
      `
  for (int i = 0; i < n; i++) { X[i] += t; { double t = X[i]; X[i] = t * t; } }
  for (int i = 0; i < n; i++) { const float t = Y[i]; Y[i] = t + X[i]; }`,
    ),
    steps: "fuse S0.i S3.i",
  },
  "of two local arrays stay apart, and keep their sizes": {
    source: kernel(
      "int n, double X[]",
      `
  for (int i = 0; i < n; i++) { const double t[3] = {1, 2, i}; X[i] += t[2] + sizeof t; }
  for (int i = 0; i < n; i++) { double t[2]; t[1] = X[i]; X[i] = t[1] * sizeof t; }`,
    ),
    steps: "auto tile=2",
  },
  "of an inner loop may repeat an outer one's": {
    source: kernel(
      sizes,
      "\n  for (int i = 0; i < n; i++) {\n    int k = i;\n    for (int i = k; i < m; i++)\n      A[k][i] += tick(k, i, 0);\n  }",
    ),
    steps: "auto tile=2",
  },
  "that isl reserves can be parameters": {
    source: kernel(
      "int min, int floor, double A[][40]",
      "\n  for (int i = 0; i < min; i++)\n    for (int j = 0; j < floor; j++)\n      A[i][j] += min + tick(i, j, 0);",
    ),
    ...swapped,
  },
});

describeCases("values after the region", {
  "iterators end as they did, or keep what they had": {
    source: kernel(
      "int n, int m, double A[][40], int last[]",
      `
  int i = -1, j = -2;
#pragma scop
  for (i = 3; i < n; i += 2)
    for (j = m; j > i; j--)
      ${update}
#pragma endscop
  last[0] = i;
  last[1] = j;`,
    ),
    steps: "interchange i j",
  },
  "a size_t that counts down past zero": {
    source: kernel(
      "unsigned long n, double X[], unsigned long last[]",
      "\n  unsigned long i = n;\n#pragma scop\n  while (i-- > 0)\n    X[i] += i;\n#pragma endscop\n  last[0] = i;",
    ),
    steps: "auto tile=4",
    fallsBack: true,
  },
  "stepping pointers": {
    source: kernel(
      "int n, double *X, double *Y",
      "\n#pragma scop\n  for (int i = 0; i < n; i++)\n    *Y++ = *X++ + tick(i, 0, 0);\n#pragma endscop\n  *Y = X[1];",
    ),
    steps: "reverse i",
    order: "-a",
  },
  "declarations outlive the region": {
    source: kernel(
      "int n, double X[]",
      "\n#pragma scop\n  double sum = 0;\n  int k = 2;\n  for (int i = 0; i < n; i++, k += 2)\n    sum += X[k];\n#pragma endscop\n  X[0] = sum + k;",
    ),
    steps: "unroll i factor=2",
  },
  "a parameter that the loop counts down": {
    source: kernel(
      "int n, double X[]",
      "\n#pragma scop\n  for (; n > 2; n--)\n    X[n] += tick(n, 0, 0);\n#pragma endscop\n  X[0] = n;",
    ),
    steps: "reverse n",
    order: "a",
  },
});

describeCases("the guard", {
  "sends overlapping arrays to the original": {
    source: kernel("int n, int m, double A[][40], double B[][40]", nest("A[i][j] += B[i][j];")),
    steps: "interchange i j",
    overlaps: [{ B: "A + 1" }, { B: "A - 39" }, { A: "B + 80" }, { B: "A" }],
  },
  "lets arrays that only touch pass": {
    source: kernel(
      "int n, double *X",
      "\n  double *Y = X + n - 1;\n#pragma scop\n  for (int i = 0; i < n; i++)\n    X[i] = Y[i + 1];\n#pragma endscop",
    ),
    steps: "reverse i",
  },
  "measures flat arrays": {
    source: kernel("int n, int m, double *A, double *B", nest("A[i * m + j] = B[j * n + i] + 1;")),
    steps: "interchange i j",
    overlaps: [{ B: "A + n * m - 1" }, { B: "A - n * m + 1" }, { B: "A + 2" }],
  },
  "notices rows that run into each other": {
    source: kernel("int n, int m, int w, double *A", nest("A[i * w + j] = i - 2 * j;")),
    steps: "interchange i j",
    fallsBack: true,
  },
  "notices a macro with another value": {
    source: kernel(
      sizes,
      `\n  for (int i = 0; i < n; i += STEP)\n    for (int j = 0; j < m; j++)\n      ${update}`,
      "#ifndef STEP\n#define STEP 2\n#endif",
    ),
    steps: "interchange i j",
    prelude: "#define STEP 3",
    fallsBack: true,
  },
  "notices another branch of an #if": {
    source: kernel(
      sizes,
      nest("\n#ifdef CARRY\n      A[i + 1][j] += A[i][j + 1];\n#else\n      A[i][j] += 1;\n#endif"),
    ),
    steps: "interchange i j",
    prelude: "#define CARRY",
    fallsBack: true,
  },
  "does not divide or load where the original did not": {
    source: kernel(
      "int n, int m, int size[], double A[][40]",
      `
  int *limit = n > 0 ? size : 0;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < *limit + 12 / n; j++)
      ${update}
#pragma endscop`,
    ),
    ...swapped,
  },
  "does not multiply where the original did not": {
    source: kernel(
      "int n, int m, double X[]",
      "\n  if (n < 9)\n    for (int i = 0; i < n * m; i++)\n      X[i % 7] += i;",
    ),
    steps: "unroll i factor=2",
    values: { n: [0, 3, 2000000000], m: [0, 2, 5] },
  },
  "is not needed at the ends of int": {
    source: kernel(
      "int low, int high, double X[]",
      "\n  for (int i = low; i < high; i++)\n    for (int j = -2147483647; j < -2147483644; j++)\n      X[i - low] += j;",
    ),
    steps: "skew j by=i factor=3; tile i j size=10,7",
    values: { low: [2147483620, 2147483646], high: [-2147483647, 2147483633, 2147483647] },
  },
  "keeps 64-bit bounds from overflowing": {
    source: kernel(
      "long low, long high, double X[]",
      "\n  for (long i = low; i < high; i++)\n    X[i - low] += 1;",
    ),
    steps: "tile i size=10",
    values: { low: ["9223372036854775790", "9223372036854775807"], high: [5, "9223372036854775807"] },
    fallsBack: true,
  },
  "passes for 64-bit bounds beyond int": {
    source: kernel("long low, double X[]", "\n  for (long i = low; i < low + 25; i++)\n    X[i - low] += i;"),
    steps: "tile i size=10; reverse i",
    values: { low: ["-5000000000", "5000000001"] },
  },
  "passes for size_t": {
    source: kernel("unsigned long n, unsigned long m, double A[][40]", nest(update, "unsigned long")),
    steps: "tile i j size=4,4",
    order: "a / 4, b / 4, a, b",
  },
});

describeCases("control flow", {
  "continue, break and goto": {
    source: kernel(
      sizes,
      nest(
        `if ((i + j) % 3 == 1) continue;\n if (j > i + 4) break;\n if (i == 2) goto next;\n ${update}\n next:;`,
      ),
    ),
    ...swapped,
  },
  "a switch that falls through": {
    source: kernel(
      sizes,
      nest(`switch ((i - j) % 3) { case -1: A[i][j] *= 2; case 0: ${update} break; default: A[i][j] = 1; }`),
    ),
    ...swapped,
  },
  "a do loop runs once": {
    source: kernel(
      sizes,
      `\n  for (int i = 0; i < n; i++) {\n    int j = 0;\n    do ${update} while (++j < m);\n  }`,
    ),
    ...swapped,
  },
  "a box with a label, in several copies": {
    source: kernel(
      sizes,
      nest(
        "if (A[i][j] < 0) goto small;\n A[i][j] *= 3;\n if (A[i][j] > 1) goto done;\n small: A[i][j] -= 1;\n done: A[i][j] += 0.5;",
      ),
    ),
    steps: "unroll j factor=3",
  },
  "a loop on the data": {
    source: kernel(sizes, nest(`${update}\n while (A[i][j] > 1) A[i][j] /= 3;`)),
    steps: "tile i j size=2,3",
    order: "a / 2, b / 3, a, b",
  },
  "a box that ends in an if, under a test with an else": {
    source: kernel(sizes, nest("if (j < 3) { if (A[i][j] > 0) A[i][j] = 5; } else A[i][j] = 9;")),
    steps: "interchange i j",
  },
  "a path into abort": {
    source: kernel(sizes, nest(`if (i + j > 500) abort();\n ${update}`), "#include <stdlib.h>"),
    ...swapped,
  },
  "a counter in step with the loops": {
    source: kernel(
      "int n, int m, double X[]",
      `\n  int k = 0;${nest("X[k++] += tick(i, j, 0);")}\n  X[-1] = k;`,
    ),
    steps: "auto tile=2",
    values: { m: [1, 2, 7] },
  },
  "a row pointer": {
    source: kernel(
      "int n, int m, double *A",
      "\n  for (int i = 0; i < n; i++) {\n    double *row = A + i * m;\n    for (int j = 0; j < m; j++)\n      row[j] += tick(i, j, 0);\n  }",
    ),
    ...swapped,
  },
  "memset and memcpy": {
    source: kernel(
      "int n, int m, double A[n][m], double B[n][m]",
      "\n  for (int i = 0; i < n; i++) {\n    memcpy(B[i], A[i], m * sizeof(double));\n    memset(A[i], 0, m * sizeof(double));\n  }",
      "#include <string.h>",
    ),
    steps: "reverse i",
  },
  "a region that is the body of a loop on the data": {
    source: kernel(
      "int n, double X[]",
      "\n  while (step(X))\n    for (int i = 0; i < n; i++)\n      X[i + 1] += X[0];",
      "static int step(double *X) { return ++X[0] < 3; }",
    ),
    steps: "reverse i",
  },
  "two regions": {
    source: kernel(
      sizes,
      `\n#pragma scop${nest(update)}\n#pragma endscop\n  A[0][0] = A[1][1];\n#pragma scop${nest("A[j][i] -= A[j][i + 1];")}\n#pragma endscop`,
    ),
    steps: "auto tile=4",
  },
});

describeCases("the scop form", {
  "is tiled at run time, with its own order to fall back on": {
    name: "kernel.json",
    source: JSON.stringify({
      version: 1,
      name: "kernel",
      parameters: ["n", "T"],
      arrays: ["X", "Y"].map((name) => ({ name, type: "double", shape: ["n"] })),
      statements: [
        {
          domain: "[n] -> { S[i, j] : 0 <= j <= i < n }",
          reads: ["{ S[i, j] -> X[j] }", "{ S[i, j] -> Y[i] }"],
          writes: ["{ S[i, j] -> Y[i] }"],
          do: "Y[i] = Y[i] / 2 + X[j] * j",
        },
      ],
      schedule: "{ S[i, j] -> [i, -j] }",
    }),
    reference: kernel(
      "int n, int T, double X[], double Y[]",
      "\n  for (int i = 0; i < n; i++)\n    for (int j = i; j >= 0; j--)\n      Y[i] = Y[i] / 2 + X[j] * j;",
    ),
    steps: "tile i j size=T,T",
    overlaps: [{ Y: "X + 1" }],
  },
});
