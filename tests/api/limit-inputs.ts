/** Inputs that grow along one stated limit each, or along one measure of size. */

import type { Input } from "../../wasm_bindings/src/protocol.js";

const times = (count: number, piece: (k: number) => string, between = "") =>
  Array.from({ length: count }, (_, k) => piece(k)).join(between);
const loop = "for (int i = 0; i < n; i++) ";
const kernel = (body: string, before = "") => ({
  source: `${before}\nvoid f(int n, double *restrict A, double *restrict B) {\n${body}\n}\n`,
});
const nest = (depth: number) => times(depth, (k) => `for (int i${k} = 0; i${k} < n; i${k}++) `);

export interface LimitInput {
  /** The number that the message names. */
  limit: number;
  /** An input that needs a limit of about `size`. */
  make(size: number): Input;
}

export const limitInputs: Record<string, LimitInput> = {
  bytes: { limit: 4_000_000, make: (size) => kernel(`${loop}A[i] = 0;`, " ".repeat(size)) },
  nesting: { limit: 256, make: (size) => kernel(`${loop}A[i] = ${"(".repeat(size)}1${")".repeat(size)};`) },
  includes: {
    limit: 64,
    make: (size) => ({
      ...kernel(`${loop}A[i] = 0;`, '#include "h0.h"'),
      files: Object.fromEntries(
        Array.from({ length: size }, (_, k) => [`h${k}.h`, k + 1 < size ? `#include "h${k + 1}.h"\n` : ""]),
      ),
    }),
  },
  headers: {
    limit: 5000,
    make: (size) => ({
      ...kernel(`${loop}A[i] = 0;`),
      files: Object.fromEntries(Array.from({ length: size }, (_, k) => [`h${k}.h`, ""])),
    }),
  },
  tokens: {
    limit: 2_000_000,
    make: (size) => {
      const levels = Math.ceil(Math.log2(size / 1000));
      const doubling = times(levels, (k) => `#define M${k + 1} M${k} M${k}\n`);
      return kernel(`${loop}A[i] = 0;`, `#define M0 ${"; ".repeat(1000)}\n${doubling}M${levels}`);
    },
  },
  "long sum": { limit: 1000, make: (size) => kernel(`${loop}A[i] = B[i]${" + B[i]".repeat(size)};`) },
  "C statements": { limit: 100_000, make: (size) => kernel(`${loop}{ A[i] = 0; ${";".repeat(size)} }`) },
  "JSON values": {
    limit: 500_000,
    make: (size) => ({ source: `{"version": 1, "body": [${times(size, () => "0", ",")}]}` }),
  },
  "digits in isl notation": {
    limit: 1000,
    make: (size) => ({ name: "f.isl", source: `{ S[i] : 0 <= i < ${"9".repeat(size)} }` }),
  },
  "exponents in isl notation": {
    limit: 1000,
    make: (size) => ({ name: "f.isl", source: `{ S[i] : 0 <= i < 9 ^ ${size} }` }),
  },
  "IR instructions": {
    limit: 20_000,
    make: (size) => ({
      name: "f.ll",
      source: `define void @f(ptr %A) {\n  br label %l\nl:\n${"store i8 0, ptr %A\n".repeat(size)}br label %l\n}\n`,
    }),
  },
  statements: {
    limit: 2000,
    make: (size) => kernel(`${loop}{\n${times(size, (k) => `A[i + ${k}] += B[i];\n`)}}`),
  },
  "loop depth": { limit: 16, make: (size) => kernel(`${nest(size)}A[i0] += B[i${size - 1}];`) },
  "loops in isl notation": {
    limit: 64,
    make: (size) => {
      const names = times(size, (k) => `i${k}`, ", ");
      return { name: "f.isl", source: `[n] -> { S[${names}] -> [${names}] : 0 <= ${names} < n }` };
    },
  },
  steps: {
    limit: 10_000,
    make: (size) => ({ ...kernel(`${loop}A[i] = 0;`), steps: "reverse i;".repeat(size) }),
  },
  "loops after the steps": {
    limit: 48,
    make: (size) => ({
      ...kernel(`${loop}A[i] = 0;`),
      steps: times(size - 1, (k) => `tile i size=${2 * (size - k)};`),
    }),
  },
  "unrolled copies": {
    limit: 1024,
    make: (size) => ({ ...kernel(`for (int i = 0; i < ${size}; i++) A[i] = 0;`), steps: "unroll i" }),
  },
};

const tiled = (input: Input) => ({ ...input, steps: "tile S0.i size=32" });
const sum = `${loop}A[i] += B[i];`;

export const sizedInputs: Record<string, { usual: number; make(size: number): Input }> = {
  "functions outside the region": {
    usual: 100,
    make: (size) =>
      tiled(
        kernel(
          `#pragma scop\n${sum}\n#pragma endscop`,
          times(size, (k) => `void g${k}(int n, int *A, int *B) { ${sum} }\n`),
        ),
      ),
  },
  macros: {
    usual: 100,
    make: (size) =>
      tiled(
        kernel(
          sum,
          times(size, (k) => `#define M${k}(x) ((x) + ${k})\nint v${k} = M${k}(1);\n`),
        ),
      ),
  },
  regions: {
    usual: 10,
    make: (size) => tiled(kernel(times(size, () => `#pragma scop\n${sum}\n#pragma endscop\n`))),
  },
  "nests in one region": { usual: 10, make: (size) => tiled(kernel(times(size, () => sum))) },
  "statements in a loop, each on its own array": {
    usual: 10,
    make: (size) =>
      tiled(
        kernel(
          `${loop}{ ${times(size, (k) => `G${k}[i] = G${k + 1}[i];`)} }`,
          times(size + 1, (k) => `double G${k}[99];`),
        ),
      ),
  },
  "statements in a loop that share a temporary": {
    usual: 10,
    make: (size) =>
      tiled(kernel(`double t; ${loop}{ ${times(size / 2, (k) => `t = B[i + ${k}]; A[i] += t;`)} }`)),
  },
  "statements in a loop, each pair at another distance": {
    usual: 10,
    make: (size) => tiled(kernel(`${loop}{ ${times(size, (k) => `A[i + ${k}] += B[i];`)} }`)),
  },
  "reads in one statement": {
    usual: 10,
    make: (size) => tiled(kernel(`${loop}A[i] = ${times(size, (k) => `A[i + ${k - size / 2}]`, " + ")};`)),
  },
};
