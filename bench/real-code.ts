/** The processor time of `codegen` on code that is hard for the analysis, and on a file of many kernels. */

import type { CodegenRequest } from "../wasm_bindings/src/protocol.js";
import { costOf, shown } from "./limits.js";
import { type Finding, printTable } from "./report.js";

const range = (count: number) => Array.from({ length: count }, (_, k) => k);
const loops = (names: string, bound: string) =>
  [...names].map((name) => `for (int ${name} = 0; ${name} < ${bound}; ${name}++)`).join(" ");

const nests: Record<string, CodegenRequest> = {
  "a stencil with two boundary flags": {
    steps: "auto",
    source: `void f(int h, int w, int wx, int wy, double U[][32], double V[][32]) {
      for (int i = 1; i <= h; i++)
        for (int j = 1; j <= w; j++) {
          double s = U[i][j];
          if (wy && i == 1) s += U[h][j]; else s += U[i - 1][j];
          if (wy && i == h) s += U[1][j]; else s += U[i + 1][j];
          if (wx && j == 1) s += U[i][w]; else s += U[i][j - 1];
          if (wx && j == w) s += U[i][1]; else s += U[i][j + 1];
          V[i][j] = s;
        }
    }`,
  },
  "an 8×8×8 unroll": {
    steps: "unroll i; unroll j; unroll k",
    source: `void f(double A[8][8], double B[8][8], double C[8][8]) {
      ${loops("ijk", "8")} C[i][j] += A[i][k] * B[k][j];
    }`,
  },
  "a product over row pointers": {
    steps: "auto",
    source: `void f(int n, double **A, double **B, double **C) {
      ${loops("ijk", "n")} C[i][j] += A[i][k] * B[k][j];
    }`,
  },
  "a sweep that swaps its buffers": {
    steps: "auto",
    source: `void f(int n, double *from, double *to) {
      for (int t = 0; t < n; t++) {
        for (int i = 1; i < n - 1; i++) to[i] = from[i - 1] + from[i + 1];
        double *spare = from; from = to; to = spare;
      }
    }`,
  },
};

const kernels = range(100).map(
  (k) =>
    `void f${k}(int n, double A[n][n], double B[n][n]) { ${loops("ij", "n")} A[i][j] += ${k} * B[j][i]; }`,
);
const statements = range(100).map((k) => `A[i + ${k}] += ${k} * A[i + ${k + 1}];`);

export async function realCode(): Promise<Finding[]> {
  const measure = (name: string, request: CodegenRequest, seconds: number) => {
    const cost = costOf({ emit: "openmp", ...request });
    const holds = cost.status === 0 && cost.seconds <= seconds;
    return { measure: name, goal: `≤ ${seconds} s`, found: shown(cost), holds };
  };
  const findings = [
    ...Object.entries(nests).map(([name, request]) => measure(name, request, 3)),
    measure("100 kernels under auto", { steps: "auto", source: kernels.join("\n") }, 10),
    measure(
      "100 statements that share an array",
      {
        steps: "tile i size=32",
        source: `void f(int n, double *A) { ${loops("i", "n")} { ${statements.join(" ")} } }`,
      },
      8,
    ),
  ];
  const rows = findings.map(({ measure, found }) => [measure, found]);
  printTable("Real code", ["Input", "Processor time and memory"], rows);
  return findings;
}
