/** What random and generated inputs have found, each made small. */

import { describeCases } from "./cases.js";

describeCases("findings", {
  "a union that isl cannot coalesce": {
    source: `void kernel(int n, int m, double A[][48], double B[][48]) {
  for (unsigned long i = 0; i < n + 1; i += 3)
    for (long j = n; j > i; j--) {
      if (i - 3 < m && !((i + n) % 3 == 1)) continue;
      A[i][j] *= 2;
      if (j + i > 12) B[i][j + j] = A[i][j] + B[i][j];
    }
}`,
    steps: "peel j first=1; jam i factor=2",
    fallsBack: true,
  },
  "a dataflow in which isl's search for a modulo fails": {
    source: `void kernel(long n, unsigned long m, double A[][48], double B[][48], double X[]) {
  double s = 3;
#pragma scop
  for (int i = 0; i < m / 2; i += 2) {
    for (unsigned char j = i; j > 0; j--)
      if (j != 3 && !(i - 3 < n)) s += B[i][j / 2] / 8;
    for (int k = 0; k < i; k++)
      for (int p = 0; p <= n; p++) X[1] += A[i][p] / 8;
  }
#pragma endscop
  X[0] = s;
}`,
    steps: "tile i size=2",
    fallsBack: true,
  },
  ...Object.fromEntries(
    ["cut i at=k/2", "shift i by=k", 'separate i where="i < k"', "cut i at=k; tile i@1 size=k"].map(
      (steps) => [
        `an integer that only \`${steps}\` uses`,
        {
          source: "void kernel(int n, long k, double A[]) { for (int i = n; i > 0; i--) A[i] += A[i + 1]; }",
          steps,
          values: { k: [-3, 0, 2, 7, 3000000000] },
          fallsBack: true,
        },
      ],
    ),
  ),
  "a last value for which isl takes a bound with a division for a constant": {
    source: `void kernel(int m, double X[]) {
  int p, r = 77;
#pragma scop
  for (int i = 0; i < 6; i += 2)
    for (p = 0; p < m; p += 3)
      for (r = 2; r < p; r += 3) X[r]++;
#pragma endscop
  X[0] = r;
}`,
  },
  "a coalesced loop whose value isl writes as a fraction": {
    source: `void kernel(int n, double A[][48], double X[]) {
  for (int i = 2; i <= 6; i += 2) {
    for (int j = i; j <= 6; j += 3)
      for (int k = 0; k < j; k += 2) A[j][k] += X[i + k];
    if ((i + n) % 2 == 1) break;
  }
}`,
    steps: "wavefront j k; shift j by=2; coalesce j k",
    fallsBack: true,
  },
  "a loop of which isl separates off an empty part": {
    source: `void kernel(int n, short m, double A[][48], double B[][48], double X[]) {
  double s = 3;
  int i = -2;
  do {
    A[2 * i][i] -= X[i / 2];
    if ((i + m) % 2 == 1) s = B[i][i] / 8;
  } while (++i < n);
}`,
    fallsBack: true,
  },
  "a later case of a switch that is not one region": {
    source: `void kernel(int n, int m, double A[]) {
  switch (m) {
    case 1: for (int i = 0; i < n; i++) A[i] = 1;
    case 2: for (int i = 0; i < n; i++) A[i] += 2;
    default: if (A[0] > 0) return;
  }
  static int calls;
  A[0] = 5;
}`,
    steps: "reverse S0.i",
  },
  "a jump from outside to a later loop": {
    source: `void kernel(int n, int m, double A[]) {
  if (m > 2) goto second;
#pragma scop
  for (int i = 0; i < n; i++) A[i] = 1;
second:
  for (int i = 0; i < n; i++) A[i] += 2;
#pragma endscop
}`,
    steps: "reverse S0.i",
  },
  "labels that macros give": {
    source: `#define CASE(k) case k:
#define LOOP(k) case k: for (int i = 0; i < n; i++)
void kernel(int n, int m, double A[]) {
  switch (m) {
    static int calls;
    CASE(1) for (int i = 0; i < n; i++) A[i] += 1;
    CASE(2) for (int i = 0; i < n; i++) A[i] += 2;
    LOOP(3) A[i] *= 3;
  }
}`,
    steps: "reverse i",
  },
  "a break in a statement that cannot be read": {
    source: `void kernel(int n, int m, double A[]) {
  int i = 0;
  for (int t = 0; t < 3; t++) {
#pragma scop
    for (i = 0; i < n; i++) A[i] += 1;
#pragma endscop
    ({ if (t == m) break; });
    i = 0;
  }
  A[-1] = i;
}`,
  },
  "cycles with several ways in, beside a loop": {
    source: `void kernel(int n, double A[], double B[restrict]) {
  int fuel = 9;
${Array.from({ length: 10 }, (_, k) => `at${k}: if (fuel-- > ${k}) goto at${(7 * k + 3) % 10};\nfor (int i = 0; i < n; i++) A[i] = A[i] / 2 + ${k};`).join("\n")}
  for (int j = 0; j < n; j++) B[j] += A[j];
}`,
    steps: "reverse j",
  },
});
