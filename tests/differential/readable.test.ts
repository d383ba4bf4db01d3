/** Generated code reads as a person would write it, and is as right as ever. */

import { describeCases, kernel } from "./cases.js";

const product = kernel(
  "int n, double A[][40], double B[][40], double C[][40]",
  `
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];`,
);
const blocked = {
  source: product,
  steps: "auto",
  values: { n: [0, 1, 2, 3, 4, 5, 6, 7, 31, 32, 33, 34, 39] },
};
const doubling = kernel("int n, double *restrict A", "\n  for (int i = 0; i < n; i++) A[i] *= 2;");

describeCases("readable code", {
  "a jammed loop has a main loop and a remainder": {
    ...blocked,
    contains: /n - n % 6\)?; i \+= 6\)[\s\S]*\/\/ Remainder\n[\s\S]*n % 6 > 0[\s\S]*ui = n - n % 6;/,
    lacks: /\+ \dLL\) %|[+-]n % \d|\+ n % \d|if \(tj </,
  },
  "the script, the guard, the full tiles and the fallback are named": {
    ...blocked,
    fallsBack: true,
    contains:
      /\/\/ polyplay: tile j k .*\n[\s\S]*\/\/ Guard[\s\S]*\/\/ Full tiles\n\s*for \(int i[\s\S]*\/\/ Fallback/,
  },
  "a long script is broken between its steps": {
    source: doubling,
    steps: Array(13).fill("reverse i").join("; "),
    contains: /^ +\/\/ polyplay: (reverse i; ){7}reverse i\n +\/\/ polyplay: (reverse i; ){4}reverse i$/m,
  },
  "iterations that the user set apart are not called full tiles": {
    source: doubling,
    steps: 'isolate i where="i > 3"',
    lacks: /Full tiles/,
  },
  "a script cannot end its comment": {
    source: "void kernel(int n, double *A) {\n  int i;\n  for (i = 0; i < n; i++) A[i] *= 2;\n}\n",
    steps: 'schedule "{ S0[i] -> [-i] # */ A[0] = 1; /*\n}"',
    contains: /^ *\/\* polyplay: schedule .* \*\/$/m,
  },
  "a strided loop leaves no gaps between its cells": {
    source: kernel(
      "int n, double *restrict A, double *restrict B",
      "\n  for (int p = 3; p < 83; p += 8)\n    for (int i = 0; i < 5; i++) { double x = A[p + i]; B[i] += x; }",
    ),
    steps: "expand x; distribute i",
    contains: /x_cells\[50\];/,
  },
});

describeCases("comments", {
  "they survive, and none swallows the code after it": {
    source: kernel(
      "int n, double *restrict A, double *restrict B",
      `
  for (int i = 0; i < n; i++) { // each cell \\
    A[i] = 0;
    /* doubled,
       then copied */ A[i] *= 2; // a path: C:\\

    B[i] = A[i]; /* last */ }`,
    ),
    steps: "distribute i; reverse S1.i",
    contains: /each cell[\s\S]*then copied[\s\S]*a path[\s\S]*last/,
  },
});
