/**
 * Compares MLIR kernels with their rewrites. mlir-opt verifies and lowers both, and the harness for C calls them.
 *
 * A kernel is `func.func @kernel`, whose arguments are numbers and memrefs of static shapes. It may call `@tick`.
 */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Comparison, compareAll } from "./harness.js";

const lowering = [
  ...[
    "--lower-affine",
    "--convert-scf-to-cf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--arith-expand",
  ],
  ...[
    "--convert-vector-to-llvm",
    "--convert-math-to-llvm",
    "--convert-index-to-llvm",
    "--convert-arith-to-llvm",
  ],
  ...["--finalize-memref-to-llvm", "--convert-func-to-llvm=use-bare-ptr-memref-call-conv"],
  ...["--convert-cf-to-llvm", "--reconcile-unrealized-casts"],
];

export const tickDeclaration = "func.func private @tick(i32, i32, i32) -> f64\n";

/** Throws what the tool complains of. */
function through(command: string, args: string[], input: string): string {
  const done = spawnSync(command, args, { input, encoding: "utf8", maxBuffer: 1 << 28 });
  assert.ifError(done.error);
  if (done.status !== 0) throw new Error(done.stderr.slice(0, 2000));
  return done.stdout;
}

export const hasMlir = spawnSync("mlir-opt-19", ["--version"]).status === 0;
assert.ok(hasMlir || !process.env.CI, "mlir-opt-19 is not installed");

/** The text as mlir-opt prints it, after these passes. Throws if it does not verify. */
export const printedByMlirOpt = (source: string, ...flags: string[]) => through("mlir-opt-19", flags, source);

const typesInC: Record<string, string> = {
  index: "long",
  i64: "long",
  i32: "int",
  i16: "short",
  i8: "char",
  f32: "float",
  f64: "double",
};

/** C for a `kernel` that calls the MLIR function `name`. */
function callerOf(source: string, name: string): string {
  const list = /@kernel\((.*?)\) *\{$/ms.exec(source)?.[1] ?? "";
  const parameters = [...list.matchAll(/%(\w+): (memref<)?(?:\d+x)*(?:vector<\d+x)?(\w+)/g)];
  const declared = parameters
    .map(([, own, memref, type]) => `${typesInC[type]} ${memref ? "*" : ""}${own}`)
    .join(", ");
  return `void ${name}(${declared});\nvoid kernel(${declared}) { ${name}(${parameters.map(([, own]) => own)}); }\n`;
}

/** One module of all the files, in which each has its own names for its functions and aliases. */
function joinedModule(files: [name: string, text: string][]): string {
  const texts = files.map(([name, text]) =>
    text
      .replace(tickDeclaration, "")
      .replace(/^module \{\n(.*)^\}[^\n]*/ms, "$1")
      .replace(/@(?!tick\b)(\w+)/g, (_, own) => (own === "kernel" ? `@${name}` : `@${own}_${name}`))
      .replace(/(?<!\w)([#!][a-z]\w*)/g, `$1_${name}`),
  );
  return tickDeclaration + texts.join("\n");
}

/** For each comparison of two MLIR files, what went wrong, or "". */
export function compareAllInMlir(comparisons: Comparison[]): string[] {
  const sides = ["before", "after"] as const;
  const files = comparisons.flatMap((own, k) =>
    sides.map((side): [string, string] => [`mlir_${side}${k}`, own[side]]),
  );
  let lowered: string;
  try {
    lowered = through(
      "mlir-translate-19",
      ["--mlir-to-llvmir"],
      printedByMlirOpt(joinedModule(files), ...lowering),
    );
  } catch (error) {
    if (comparisons.length === 1) return [`it does not lower: ${error}`];
    const half = comparisons.length >> 1;
    return [comparisons.slice(0, half), comparisons.slice(half)].flatMap(compareAllInMlir);
  }
  const folder = mkdtempSync(join(tmpdir(), "polyplay-"));
  try {
    const object = join(folder, "kernels.o");
    through("clang-19", ["-w", "-c", "-fPIC", "-ffp-contract=off", "-x", "ir", "-", "-o", object], lowered);
    const callers = comparisons.map((own, k) => ({
      ...own,
      before: callerOf(own.before, `mlir_before${k}`),
      after: callerOf(own.before, `mlir_after${k}`),
    }));
    return compareAll(callers, [["clang-19", object]]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
