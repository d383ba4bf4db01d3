/** Attributes, flags and intrinsics for which LLVM's language reference says something else than C would. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { anchor, assertSameOutput, codeOf, needing, run, sameOutput } from "./support.js";

sameOutput(
  "a narrow integer without `signext` or `zeroext` has stray bits above it",
  () => `declare i1 @odd()
define i32 @kernel(i8 %byte, i16 %half, i1 %bit) {
  %a = sext i8 %byte to i32
  %b = zext i16 %half to i32
  %c = select i1 %bit, i32 100000, i32 0
  %answer = call i1 @odd()
  %d = select i1 %answer, i32 1000000, i32 0
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %all = add i32 %ab, %cd
  ret i32 %all
}`,
  `int kernel(int, int, int);
int odd(void) { return 6; }
int main(void) { printf("%d %d", kernel(0x1280, 0x50007, 2), kernel(-255, -1, 3)); }`,
);

sameOutput(
  "`llvm.is.constant` and `llvm.objectsize` answer what is plain to see",
  () => `@cells = global [10 x i32] zeroinitializer
declare void @see(i64)
define void @kernel(ptr %unknown, i32 %x) {
${[
  "ptr getelementptr inbounds (i8, ptr @cells, i64 8), i1 false, i1 true",
  "ptr null, i1 false, i1 false",
  "ptr null, i1 false, i1 true",
  "ptr %unknown, i1 true, i1 true",
]
  .map(
    (query, k) => `  %size${k} = call i64 @llvm.objectsize.i64.p0(${query}, i1 false)
  call void @see(i64 %size${k})`,
  )
  .join("\n")}
  %fixed = call i1 @llvm.is.constant.i32(i32 3)
  %open = call i1 @llvm.is.constant.i32(i32 %x)
  %first = zext i1 %fixed to i64
  %second = zext i1 %open to i64
  call void @see(i64 %first)
  call void @see(i64 %second)
  ret void
}`,
  `void kernel(void *, int);
void see(long x) { printf("%ld ", x); }
int main(int count, char **words) { kernel(words, count); }`,
);

sameOutput(
  "a function keeps its alignment",
  () => "define void @first() { ret void }\ndefine void @aligned() align 4096 { ret void }",
  `void aligned(void);
int main(void) { void (*volatile address)(void) = aligned; printf("%lu", (unsigned long)address % 4096); }`,
);

const products = (flags: string) => `define double @kernel(double %a, double %b, double %c) {
  %product = fmul ${flags} double %a, %b
  %sum = fadd ${flags} double %product, %c
  ret double %sum
}`;
const fuses = process.platform === "linux" && /\bfma\b/.test(readFileSync("/proc/cpuinfo", "utf8"));

test("a product is not fused with a sum", fuses ? needing("clang-19") : { skip: "no FMA" }, async () => {
  const driver = `#include <stdio.h>
double kernel(double, double, double);
int main(void) { printf("%a", kernel(0.1, 10, -1)); }`;
  assertSameOutput(products(""), await codeOf(products("") + anchor), { "driver.c": driver }, [
    ["cc", "-O2 -mfma -ffp-contract=fast"],
    ["clang-19", "-O2 -mfma -ffp-contract=on"],
  ]);
});

test("unless the IR allows it", needing("clang-19"), async () => {
  const code = await codeOf(products("contract") + anchor);
  const flags = ["--target=x86_64-linux-gnu", "-O2", "-mfma", "-S", "-xc", "-", "-o", "-"];
  assert.match(run("clang-19", flags, code), /vfmadd/);
});

test("`llvm.lround` keeps 64 bits where `long` has 32", async () => {
  const code = await codeOf(`target triple = "x86_64-pc-windows-msvc"
define i64 @kernel(double %x) {
  %rounded = call i64 @llvm.lround.i64.f64(double %x)
  ret i64 %rounded
}${anchor}`);
  assert.match(code, /return llround\(x\);/);
});
