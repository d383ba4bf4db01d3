/** The C that IR becomes must do what the IR does. clang runs the IR, and another compiler the C. */

import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { randomIr } from "./random-ir.js";
import { anchor, assertSameOutput, codeOf, irOf, judges, needing, run } from "./support.js";

const programs = new URL("programs/", import.meta.url);
for (const file of readdirSync(programs)) {
  for (const level of ["-O0 -g", "-O1", "-O2 -g"]) {
    test(`${file} at ${level} prints the same as C`, needing("clang-19"), async () => {
      const ir = irOf(readFileSync(new URL(file, programs), "utf8"), level);
      assertSameOutput(ir, await codeOf(ir + anchor, { function: "anchor" }));
    });
  }
}

for (const name of ["pun", "unaligned", "walk", "cube"]) {
  test(
    `\`${name}\` of memory.c does the same once the engine has rewritten it`,
    needing("clang-19"),
    async () => {
      const ir = irOf(readFileSync(new URL("memory.c", programs), "utf8"), "-O1 -g");
      assertSameOutput(ir, await codeOf(ir, { function: name }), {}, judges.slice(0, 1));
    },
  );
}

test("integer operations of any width keep their results", needing("clang-19"), async () => {
  const { ir, driver } = randomIr(1, 25);
  assertSameOutput(ir, await codeOf(ir + anchor, { function: "anchor" }), { "driver.c": driver });
});

test("so they do with the flags that LLVM infers", needing("clang-19", "opt-19"), async () => {
  const { ir, driver } = randomIr(2, 25);
  const optimised = run(
    "opt-19",
    ["-S", "-passes=instcombine<no-verify-fixpoint>,correlated-propagation"],
    ir,
  );
  const code = await codeOf(optimised + anchor, { function: "anchor" });
  assertSameOutput(optimised, code, { "driver.c": driver });
});

test("an overflow whose result is never used is not run", needing("clang-19"), async () => {
  const ir = `
define i32 @next(i32 %x) {
  %sum = add nsw i32 %x, 1
  %fits = icmp ne i32 %x, 2147483647
  %result = select i1 %fits, i32 %sum, i32 0
  %frozen = freeze i32 %sum
  %same = icmp eq i32 %frozen, %frozen
  %both = select i1 %same, i32 %result, i32 -1
  ret i32 %both
}`;
  const driver = `#include <stdio.h>
int next(int);
int main(void) { printf("%d %d", next(4), next(2147483647)); }`;
  assertSameOutput(ir, await codeOf(ir + anchor, { function: "anchor" }), { "driver.c": driver });
});

test("symbols keep names that C cannot spell", needing("clang-19"), async () => {
  const ir = `
@the.total = global i32 5
@int = global i32 7
define i32 @add.up(i32 %for, i32 %int) {
  %a = load i32, ptr @the.total
  %b = load i32, ptr @int
  %c = mul nsw i32 %a, %for
  %d = mul nsw i32 %b, %int
  %e = add nsw i32 %c, %d
  ret i32 %e
}`;
  const driver = `#include <stdio.h>
int add(int, int) __asm__("add.up");
extern int total __asm__("the.total");
int main(void) { total++; printf("%d", add(100, 1)); }`;
  assertSameOutput(ir, await codeOf(ir + anchor, { function: "anchor" }), { "driver.c": driver });
});
