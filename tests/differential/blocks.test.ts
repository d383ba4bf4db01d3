/** Loops that their author blocked, with a block size that is known only at run time. */

import { describeCases, kernel } from "./cases.js";

const lesser = "#include <stddef.h>\n#define LESSER(a, b) ((a) < (b) ? (a) : (b))";
const values = { n: [0, 1, 4, 9, 13], bs: [1, 3, 4, 16] };
const vectors = "int n, int bs, double *A, double *B";
const blocked = (body: string, first = 0) => `
  for (int ib = ${first}; ib < n; ib += bs)
    for (int i = ib; i < n && i < ib + bs; i++) ${body}`;

describeCases("loops over blocks of a run-time size", {
  "run on threads, and keep their step": {
    source: kernel(
      "int n, int bs, double *A, double *B, double *C",
      `
  int ib, jb, kb, i, j, k;
  for (ib = 0; ib < n; ib += bs)
    for (jb = 0; jb < n; jb += bs)
      for (kb = 0; kb < n; kb += bs)
        for (i = ib; i < LESSER(ib + bs, n); i++)
          for (j = jb; j < LESSER(jb + bs, n); j++)
            for (k = kb; k < LESSER(kb + bs, n); k++) C[i * n + j] += A[i * n + k] * B[k * n + j];`,
      lesser,
    ),
    steps: "interchange j k; parallel ib",
    emit: "openmp",
    values,
    contains: /parallel for.*\n.*ib \+= bs\)/,
    lacks: /% bs/,
  },
  "end although the size is not positive, if the original never reaches them": {
    source: kernel(vectors, `\n  if (bs < 1) return;${blocked("A[i] += B[i];")}`),
    steps: "reverse ib",
    values: { n: [0, 9], bs: [-2, 0, 1, 4] },
  },
  "with unsigned iterators, and a temporary": {
    source: kernel(
      "size_t n, size_t bs, double *A, double *B",
      `
  double t;
  for (size_t ib = 0; ib < n; ib += bs) {
    size_t end = LESSER(ib + bs, n);
    for (size_t i = ib; i < end; i++) { t = B[i] + ib; A[i] += t * t; }
  }`,
      lesser,
    ),
    steps: "parallel ib; vectorize i",
    emit: "openmp",
    values,
    contains: /parallel for/,
  },
  "that count down": {
    source: kernel(
      vectors,
      `
  for (int ib = n - 1; ib >= 0; ib -= bs)
    for (int i = ib; i >= 0 && i > ib - bs; i--) A[i] += B[ib];`,
    ),
    steps: "reverse ib",
    values,
  },
  "move inside their point loops, and into tiles": {
    source: kernel(vectors, blocked("A[i] += B[ib] + ib;", 3)),
    steps: "interchange ib i; tile i ib size=3,2",
    values,
  },
  "keep their order under `auto`": {
    source: kernel(vectors, blocked("A[i] += B[ib];")),
    steps: "auto",
    emit: "openmp",
    values,
    contains: /polyplay: parallel ib[^;]*; vectorize i\b.*n >= 32768/s,
  },
  "are unrolled": {
    source: kernel(vectors, blocked("A[i] += B[ib];")),
    steps: "unroll ib factor=2",
    values,
  },
  "without a clamp are taken to be whole": {
    source: kernel(
      "int n, int bs, double A[][16], double B[][16]",
      `
  for (int ib = 0; ib < n; ib += bs)
    for (int jb = 0; jb < n; jb += bs)
      for (int i = ib; i < ib + bs; i++)
        for (int j = jb; j < jb + bs; j++) A[i][j] += B[j][i];`,
    ),
    steps: "interchange i j; parallel ib",
    emit: "openmp",
    values: { n: [0, 8, 9, 16], bs: [1, 4] },
    fallsBack: true,
    contains: /ib \+= bs/,
  },
  "keep a dependence between neighbouring blocks": {
    source: kernel(vectors, blocked("A[i] += A[i - 1];", 1)),
    steps: "parallel ib",
    illegal: true,
  },
  "keep one between blocks that overlap": {
    source: kernel(
      vectors,
      "\n  for (int ib = 0; ib < n; ib += bs)\n    for (int i = ib; i < n && i <= ib + bs; i++) A[i] *= ib;",
    ),
    steps: "reverse ib",
    illegal: true,
  },
  "leave their iterator past the last block": {
    source: kernel(
      vectors,
      `
  int ib;
  for (ib = 0; ib < n; ib += bs)
    for (int i = ib; i < n && i < ib + bs; i++) A[i] += 1;
  B[0] = ib;`,
    ),
    steps: "reverse i",
    values,
  },
  "leave the last value of a variable": {
    source: kernel(vectors, `\n  double last = 0;${blocked("last = A[i] + ib;")}\n  B[0] = last;`),
    steps: "parallel ib",
    illegal: true,
  },
});
