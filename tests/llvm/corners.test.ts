/** Places where IR allows what C does not, or where C takes for granted what IR does not promise. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { anchor, assertSameOutput, codeOf, irOf, needing, run, sameOutput } from "./support.js";

sameOutput(
  "the address of a local array is a number of bytes",
  () =>
    irOf(
      `void see(long *, unsigned long);
void kernel(void) { long cells[4]; see(cells, (unsigned long)cells + 8); }`,
      "-O0",
    ),
  `void kernel(void);
void see(char *cells, unsigned long second) { printf("%lu", second - (unsigned long)cells); }
int main(void) { kernel(); }`,
);

sameOutput(
  "a double that the optimiser loads as an integer still sees stores of doubles",
  () =>
    irOf(
      `static long bits(double x) { long b; __builtin_memcpy(&b, &x, 8); return b; }
long kernel(double *p, double *q) { long before = bits(*p); *q = 2; return bits(*p) - before; }`,
      "-O1",
    ),
  `long kernel(double *, double *);
int main(void) { double x = 1; printf("%ld", kernel(&x, &x)); }`,
);

sameOutput(
  "a global is known behind any number of steps",
  () => `@cells = global [8 x float] zeroinitializer
define i32 @kernel(ptr %rows) {
  %p = getelementptr [1 x i32], ptr %rows, i64 0, i64 0
  %before = load i32, ptr %p
  %q0 = getelementptr i8, ptr @cells, i64 0
  ${Array.from({ length: 7 }, (_, k) => `%q${k + 1} = getelementptr i8, ptr %q${k}, i64 4`).join("\n")}
  store float 1.0, ptr %q7
  %after = load i32, ptr %p
  %change = sub i32 %after, %before
  ret i32 %change
}`,
  `extern float cells[8];
int kernel(void *);
int main(void) { printf("%d", kernel(cells + 7)); }`,
);

sameOutput(
  "a structure of another file is not taken for an aligned array",
  () =>
    irOf(
      `extern struct { double x, y; } point;
void kernel(void) { point.x *= 2; point.y *= 2; }`,
      "-O1",
    ),
  `__asm__(".pushsection .data; .balign 16; .quad 0; .globl point; point: .double 1, 2; .popsection");
extern struct { double x, y; } point;
void kernel(void);
int main(void) { kernel(); printf("%g %g", point.x, point.y); }`,
);

sameOutput(
  "an i128 of an older layout may lie at any multiple of 8",
  () => `target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
define void @kernel(ptr %to, ptr %from) {
  %x = load i128, ptr %from, align 8
  store i128 %x, ptr %to, align 8
  ret void
}`,
  `void kernel(long *, long *);
int main(void) { _Alignas(16) long x[] = {0, 1, 2, 3, 4}; kernel(x + 1, x + 3); printf("%ld", x[2]); }`,
);

sameOutput(
  "an array of a computed length keeps its alignment",
  () =>
    irOf(
      `void see(char *);
void kernel(int n) { _Alignas(256) char cells[n + 1]; see(cells); }`,
      "-O0",
    ),
  `void kernel(int);
void see(char *cells) { printf("%lu ", (unsigned long)cells % 256); }
int main(void) { for (int n = 0; n < 100; n += 20) kernel(n); }`,
);

sameOutput(
  "no subscript leaves its row",
  () =>
    irOf(
      `double square[8][8];
void windows(unsigned step, double *A) {
  for (unsigned long i = 0; i < 4; i++) for (unsigned long j = 0; j < 8; j++) A[i * step + j] += i;
}
void far(double (*A)[16]) {
  for (long i = 0; i < 2; i++) for (long j = 0; j < 4; j++) (&A[i][j])[12] += j;
}
void flat(void) {
  double (*all)[64] = (void *)square;
  for (int k = 0; k < 64; k++) (*all)[k] += k;
}`,
      "-O0",
    ),
  `extern double square[64];
void windows(unsigned, void *), far(void *), flat(void);
int main(void) {
  windows(3, square), far(square), flat();
  for (int k = 0; k < 64; k++) printf("%g ", square[k]);
}`,
);

sameOutput(
  "a variable that may go unused does not overflow",
  () => `define double @kernel(ptr %p, i1 zeroext %wanted) {
  %x = load i32, ptr %p
  store i32 0, ptr %p
  %sum = add nsw i32 %x, 1
  %real = sitofp i32 %sum to double
  %square = fmul double %real, %real
  %result = select i1 %wanted, double %square, double 0.0
  ret double %result
}`,
  `double kernel(int *, _Bool);
int main(void) { printf("%g %g", kernel(&(int){2}, 1), kernel(&(int){2147483647}, 0)); }`,
);

sameOutput(
  "a frozen shift may have any amount",
  () => `define zeroext i1 @kernel(i32 %bits, i32 %amount) {
  %shifted = lshr i32 %bits, %amount
  %frozen = freeze i32 %shifted
  %odd = trunc i32 %frozen to i1
  %inside = icmp ult i32 %amount, 32
  %both = and i1 %odd, %inside
  ret i1 %both
}`,
  `_Bool kernel(int, int);
int main(void) { printf("%d %d %d", kernel(4, 2), kernel(4, 1), kernel(4, 34)); }`,
);

sameOutput(
  "one bit keeps its meaning in a switch and in an overflow check",
  () => `define i32 @kernel(double %x, i1 zeroext %a) {
  %bit = fptosi double %x to i1
  switch i1 %bit, label %clear [ i1 true, label %set ]
set:
  %pair = call { i1, i1 } @llvm.uadd.with.overflow.i1(i1 %a, i1 %a)
  %carry = extractvalue { i1, i1 } %pair, 1
  %result = zext i1 %carry to i32
  ret i32 %result
clear:
  ret i32 7
}`,
  `int kernel(double, _Bool);
int main(void) { printf("%d %d %d", kernel(0, 0), kernel(-1, 0), kernel(-1, 1)); }`,
);

sameOutput(
  "a function that only shares its name with one of <math.h> is called",
  () => `declare i32 @remainder(i32)
define void @kernel() {
  %unused = call i32 @remainder(i32 5)
  ret void
}`,
  `int report(int x) __asm__("remainder");
int report(int x) { return printf("%d ", x); }
void kernel(void);
int main(void) { kernel(); puts("done"); }`,
);

test("a missing declaration takes its signs from the call", needing("clang-19"), async () => {
  const ir = "define void @kernel() {\n  call void @see(i8 zeroext 200)\n  ret void\n}\n";
  const driver = `#include <stdio.h>
void kernel(void);
void see(int extended) { printf("%d", extended); }
int main(void) { kernel(); }`;
  const code = await codeOf(ir + anchor, { function: "anchor" });
  assertSameOutput(`${ir}declare void @see(i8)`, code, { "driver.c": driver });
});

sameOutput(
  "a carriage return in a string is data",
  () => '@text = global [3 x i8] c"a\\0D\r"\n',
  'extern char text[3];\nint main(void) { printf("%d %d", text[1], text[2]); }',
);

test("symbols keep their names on a target that prefixes them", needing("clang-19"), async () => {
  const ir = `target datalayout = "e-m:o-i64:64-i128:128-n32:64-S128"
target triple = "arm64-apple-macosx"
declare void @"\\01_escaped"()
declare void @with.dot()
declare void @plain()
define void @kernel() {
  call void @"\\01_escaped"()
  call void @with.dot()
  call void @plain()
  ret void
}`;
  const callsIn = (language: string, text: string) =>
    run("clang-19", ["--target=arm64-apple-macosx", "-w", "-S", "-x", language, "-", "-o", "-"], text).match(
      /\bbl\s.*/g,
    );
  assert.equal(callsIn("ir", ir)?.length, 3);
  assert.deepEqual(callsIn("c", await codeOf(ir + anchor, { function: "anchor" })), callsIn("ir", ir));
});

const masks = [2n ** 32n - 8n, 2n ** 32n - 64n, 2n ** 35n - 8n, 2n ** 40n - 256n];

sameOutput(
  "masks that end at bit 32, or are 32 bits long, keep their value in an address",
  () =>
    masks
      .map(
        (mask, k) => `define i8 @masked${k}(ptr %A, i64 %x, i64 %back) {
  %wide = shl nsw i64 %x, 3
  %bits = and i64 %wide, ${mask}
  %index = sub nsw i64 %bits, %back
  %cell = getelementptr inbounds i8, ptr %A, i64 %index
  %value = load i8, ptr %cell
  ret i8 %value
}`,
      )
      .join("\n"),
  `${masks.map((_, k) => `char masked${k}(char *, long, long);`).join("\n")}
int main(void) {
  char A[3] = {1, 2, 3};
  long values[] = {0, 9, -1, -77, (1L << 29) + 5, (1L << 32) + 41, -(1L << 40) - 3};
  for (int k = 0; k < 7; k++) {
    ${masks.map((mask, k) => `printf("%d ", masked${k}(A, values[k], (values[k] * 8 & ${mask}L) - 1));`).join("\n")}
  }
}`,
);
