/** What the LLVM tests share: the engine, and the compilers that serve as oracles. */

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.js";
import type { Input, Result } from "../../wasm_bindings/src/protocol.js";

export const engine = createEngine();
export const patiently = { timeout: 300_000 };
const cc = process.env.CC ?? "cc";

const folder = mkdtempSync(join(tmpdir(), "polyplay-llvm-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

const installed = new Map<string, boolean>();

function isInstalled(program: string): boolean {
  if (!installed.has(program)) installed.set(program, !spawnSync(program, ["--version"]).error);
  return installed.get(program) === true;
}

/** Options for a test that needs these programs. Under CI a missing one fails the test instead. */
export function needing(...programs: string[]): { skip: string | false } {
  const missing = programs.filter((program) => !isInstalled(program));
  return { skip: missing.length > 0 && !process.env.CI && `${missing.join(" and ")} not installed` };
}

export function run(command: string, args: string[], input?: string): string {
  return execFileSync(command, args, {
    input,
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: "pipe",
  });
}

export function errorOutputOf(command: string, args: string[], input: string): string {
  const { status, stderr } = spawnSync(command, args, { input, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stderr;
}

export function irOf(c: string, flags: string): string {
  const plain = ["-w", "-ffp-contract=off", "-fno-vectorize", "-fno-slp-vectorize"];
  return run("clang-19", [...flags.split(" "), ...plain, "-S", "-emit-llvm", "-xc", "-", "-o", "-"], c);
}

/** Compiles the files, given by name and text, and returns the program's path. */
export function compile(
  compiler: string,
  flags: string,
  files: Record<string, string>,
  output = "program",
): string {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  run(compiler, ["-ffp-contract=off", ...flags.split(" "), ...Object.keys(files), "-lm", "-o", output]);
  return join(folder, output);
}

export function succeeded<T extends Result>(result: T): T {
  assert.equal(result.status, 0, JSON.stringify(result.diagnostics));
  return result;
}

export async function codeOf(source: string, options: Partial<Input> = {}): Promise<string> {
  return succeeded(await engine.codegen({ source, from: "llvm", ...options }, patiently)).code ?? "";
}

/** -O2 exploits any breach of the aliasing rule, and the sanitizer stops at other undefined behaviour. */
export const judges = [
  [cc, "-O2"],
  ["clang-19", "-O2"],
  [cc, "-O0 -fsanitize=undefined -fno-sanitize-recover=all"],
];

/** clang's sanitizer also knows of conversions out of range, and of pointers that leave their array. */
export const strictJudges = [...judges, ["clang-19", "-O0 -fsanitize=undefined -fsanitize-trap=all"]];

/** Gives the engine one loop to work on. It prints every other function as the LLVM module wrote it. */
export const anchor = `
define void @anchor(ptr %A) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i8, ptr %A, i64 %i
  store i8 0, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}
`;

export function assertSameOutput(
  ir: string,
  c: string,
  others: Record<string, string> = {},
  compilers = judges,
) {
  const expected = run(compile("clang-19", "-w", { "input.ll": ir, ...others }), []);
  assert.notEqual(expected, "");
  for (const [compiler, flags] of compilers)
    assert.equal(
      run(compile(compiler, flags, { "output.c": c, ...others }), []),
      expected,
      `${compiler} ${flags}`,
    );
}

/** Tests that the C of the IR prints what the IR does. The driver is the rest of the program, in C. */
export function sameOutput(name: string, makeIr: () => string, driver: string, compilers = judges) {
  test(name, needing("clang-19"), async () => {
    const ir = makeIr();
    const code = await codeOf(ir + anchor, { function: "anchor" });
    assertSameOutput(ir, code, { "driver.c": `#include <stdio.h>\n${driver}` }, compilers);
  });
}
