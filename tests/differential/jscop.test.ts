/** A JSCoP file goes from Polly through polyplay and back, and Polly's code for it keeps the results in the new order. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { compareAll, rewrite } from "./harness.js";

const hasPolly = spawnSync("opt-19", ["-polly-process-unprofitable", "--version"]).status === 0;
assert.ok(hasPolly || !process.env.CI, "opt-19 with Polly is not installed");

const parameters = "long n, long m, double A[restrict][m], double B[restrict][m], double *restrict x";

/** The loops that Polly makes from the new schedule. Its code for them must leave what the C leaves. */
async function roundTrip(body: string, steps: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "polyplay-"));
  const run = (command: string, ...args: string[]) => {
    const done = spawnSync(command, args, { cwd: folder, encoding: "utf8" });
    assert.equal(done.status, 0, done.stderr);
    return done.stdout;
  };
  const polly = (passes: string, ...args: string[]) =>
    run("opt-19", "-polly-process-unprofitable", `-passes=${passes}`, "ready.ll", ...args);
  try {
    writeFileSync(join(folder, "f.c"), `void polly(${parameters}) { ${body} }`);
    run("clang-19", "-O1", "-Xclang", "-disable-llvm-passes", "-ffp-contract=off", "-S", "-emit-llvm", "f.c");
    run(
      "opt-19",
      "-passes=mem2reg,simplifycfg,loop(loop-rotate),simplifycfg,loop-simplify",
      "-S",
      "f.ll",
      "-o",
      "ready.ll",
    );
    polly("polly-export-jscop", "-disable-output");
    const [name] = readdirSync(folder).filter((file) => file.endsWith(".jscop"));
    const source = readFileSync(join(folder, name), "utf8");
    const code = await rewrite({ source, name, steps });
    const withoutSchedules = (text: string) => text.replace(/"schedule": .*/g, "");
    assert.equal(withoutSchedules(code), withoutSchedules(source));
    writeFileSync(join(folder, name), code);

    polly("scop(polly-import-jscop,polly-codegen)", "-o", "new.bc");
    run("clang-19", "-w", "-c", "-fPIC", "new.bc");
    const before = `void kernel(${parameters}) { ${body} }`;
    const after = `void polly(${parameters});\nvoid kernel(${parameters}) { polly(n, m, A, B, x); }`;
    assert.deepEqual(compareAll([{ before, after }], [["clang-19", join(folder, "new.o")]]), [""]);
    return polly("polly-import-jscop,print<polly-ast>", "-disable-output");
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const skip = !hasPolly;

test("a skewed and tiled stencil", { skip }, async () => {
  const stencil =
    "for (long i = 1; i < n; i++) for (long j = 0; j < m - 1; j++) A[i][j] = A[i - 1][j + 1] + A[i - 1][j];";
  const loops = await roundTrip(stencil, "skew i1 by=i0; tile i0 i1 size=4,4");
  assert.match(loops, /c2 <= min\(.*4 \* c0 \+ 3\).*Stmt\w+\(c2, -c2 \+ c3\)/s);
});

test("statements of different depths, whose parameters are in another order", { skip }, async () => {
  const nest =
    "for (long j = 0; j < m; j++) { x[j] = 0; for (long i = 0; i < n; i++) B[i][j] = A[i][j] * 2; }";
  const loops = await roundTrip(nest, "peel i0 first=1");
  assert.match(loops, /Stmt\w+\(0, c\d\)/, loops);
});

test("auto gives only a schedule", { skip }, async () => {
  const nest = "for (long i = 0; i < m; i++) for (long j = 0; j < m; j++) B[i][j] = A[j][i];";
  const loops = await roundTrip(nest, "auto tile=4");
  assert.match(loops, /4 \* c0/, loops);
});
