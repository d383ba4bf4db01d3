/** The gallery's numerical kernels, at sizes whose arrays exceed a core's private caches. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../scripts/cache.js";

export interface Kernel {
  name: string;
  source: string;
  sizes: Record<string, number>;
  /** For rows that run a kernel many times, or trace it. */
  smallSizes: Record<string, number>;
  /** A call of BLAS that does the same sums. */
  blas?: string;
}

const sizes: Record<string, [Kernel["sizes"], Kernel["sizes"]]> = {
  "matrix-product": [{ n: 1100 }, { n: 250 }],
  "linear-layer": [
    { n: 1000, m: 1200, p: 800 },
    { n: 200, m: 300, p: 200 },
  ],
  gravity: [{ n: 15_000 }, { n: 2000 }],
  blur: [
    { n: 5000, m: 5000 },
    { n: 1200, m: 1200 },
  ],
  "matrix-vector": [
    { m: 4000, n: 4000 },
    { m: 1500, n: 1500 },
  ],
  transpose: [
    { m: 4000, n: 4000 },
    { m: 1500, n: 1500 },
  ],
  "triangular-solve": [{ n: 6000 }, { n: 2000 }],
  lu: [{ n: 1500 }, { n: 350 }],
  cholesky: [{ n: 1700 }, { n: 400 }],
  "floyd-warshall": [{ n: 1000 }, { n: 220 }],
  "jacobi-1d": [
    { m: 100, n: 3_000_000 },
    { m: 50, n: 100_000 },
  ],
  "jacobi-2d": [
    { m: 50, n: 2000 },
    { m: 20, n: 400 },
  ],
  "gauss-seidel": [
    { m: 20, n: 2500 },
    { m: 10, n: 400 },
  ],
  "heat-3d": [
    { m: 40, n: 180 },
    { m: 10, n: 80 },
  ],
  "edit-distance": [
    { m: 6000, n: 6000 },
    { m: 1500, n: 1500 },
  ],
  "polynomial-product": [
    { m: 1000, n: 1_000_000 },
    { m: 200, n: 50_000 },
  ],
};

const blas: Record<string, string> = {
  "matrix-product":
    "cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, *A, n, *B, n, 1, *C, n)",
  "linear-layer": "cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, m, p, 1, *x, p, *w, p, 1, *y, m)",
};

export const kernels: Kernel[] = Object.entries(sizes).map(([name, [large, small]]) => ({
  name,
  source: readFileSync(join(root, "examples/gallery", `${name}.c`), "utf8"),
  sizes: large,
  smallSizes: small,
  blas: blas[name],
}));

/**
 * A program that calls `kernel` on seeded data, from the same start each time, and prints the least
 * seconds and a hash of the results. Each time is of `calls` in a row. It is compiled apart from the kernel, which so knows no sizes.
 */
export function driverFor(source: string, values: Kernel["sizes"], repeats: number, calls = 1): string {
  const [, signature = ""] = /void kernel\(([^{]*)\)\s*\{/.exec(source) ?? [];
  const parameters = signature.split(",").map((text) => {
    const [, type, name, extents] = /^\s*(\w+) (\w+)(.*)$/s.exec(text) ?? [];
    return { type, name, extents };
  });
  const arrays = parameters.filter(({ extents }) => extents);
  const each = (line: (array: (typeof arrays)[0], length: string) => string) =>
    arrays.map((array) => line(array, `sizeof(char${array.extents})`)).join("\n");
  const diagonal = (extents: string) => (extents === "[n][n]" ? " + (k % (n + 1) == 0 ? n : 0)" : "");
  return `#include <stdio.h>
#include <stdlib.h>
#include <time.h>
void kernel(${signature});
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec * 1e-9; }
int main(void) {
  ${Object.entries(values)
    .map(([name, value]) => `int ${name} = ${value};`)
    .join(" ")}
  ${each(({ type, name }, length) => `${type} *${name} = malloc(${length} * sizeof *${name});`)}
  double least = 1e9;
  for (int repeat = 0; repeat < ${repeats}; repeat++) {
    unsigned state = 1;
    ${each(({ type, name, extents }, length) => `for (size_t k = 0; k < ${length}; k++) ${name}[k] = ((state = state * 1664525 + 1013904223) >> 8) ${/double|float/.test(type) ? `/ 16777216.0${diagonal(extents)}` : "% 4"};`)}
    double start = now();
    for (int call = 0; call < ${calls}; call++) kernel(${parameters.map(({ name, extents }) => (extents ? `(void *)${name}` : name))});
    double taken = now() - start;
    if (taken < least) least = taken;
  }
  unsigned hash = 0;
  ${each(({ name }, length) => `for (size_t k = 0; k < ${length} * sizeof *${name}; k++) hash = hash * 31 + ((unsigned char *)${name})[k];`)}
  printf("%.9f %x\\n", least, hash);
}
`;
}
