/** State that no operand shows: `errno`, definitions that another file replaces, and each thread's variables. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertSameOutput,
  codeOf,
  compile,
  engine,
  irOf,
  needing,
  patiently,
  run,
  sameOutput,
} from "./support.js";

const headers = "#include <errno.h>\n#include <math.h>\n";
const levels = ["-O0 -g", "-O1"];

for (const level of levels) {
  test(`at ${level} math calls keep their order with errno`, needing("clang-19"), async () => {
    const c = `${headers}void kernel(int n, double *restrict A, int *restrict seen) {
  for (int i = 0; i < n; i++) {
    errno = 0;
    double root = sqrt(A[i]);
    seen[i] = errno;
    errno = 0;
    exp(1000 * A[i]);
    seen[n + i] = errno;
    A[i] = A[i] > 0 ? root : 0;
  }
}`;
    const driver = `#include <stdio.h>
void kernel(int, double *, int *);
double A[] = {4, -0.25, 0.5, -9};
int seen[8];
int main(void) { kernel(4, A, seen); for (int k = 0; k < 8; k++) printf("%d %g ", seen[k], A[k / 2]); }`;
    const ir = irOf(c, level);
    assertSameOutput(ir, await codeOf(ir, { steps: "auto" }), { "driver.c": driver });
  });
}

test("so they do where only another function reads it", needing("clang-19"), async () => {
  const kernel = `${headers}void kernel(int n, double *A) { for (int i = 0; i < n; i++) A[i] = log(A[i]); }\n`;
  const statusOf = async (other: string) => {
    const request = { source: irOf(kernel + other, "-O0 -g"), function: "kernel", steps: "reverse i" };
    return (await engine.codegen({ ...request, from: "llvm" }, patiently)).status;
  };
  assert.equal(await statusOf(""), 0);
  assert.equal(await statusOf("int failed(void) { return errno; }"), 3);
  assert.equal(await statusOf('int left_out(void) { __asm__("nop"); return errno; }'), 3);
});

sameOutput(
  "an intrinsic leaves errno alone",
  () => `declare ptr @__errno_location() memory(none)
define i32 @kernel(double %x, ptr %out) {
  %errno = call ptr @__errno_location()
  store i32 7, ptr %errno
  %root = call double @llvm.sqrt.f64(double %x)
  store double %root, ptr %out
  %after = load i32, ptr %errno
  ret i32 %after
}`,
  `int kernel(double, double *);
int main(void) { double out; printf("%d ", kernel(-1, &out)); printf("%d ", kernel(9, &out)); printf("%g", out); }`,
);

test("a weak function is not judged by its body", needing("clang-19"), async () => {
  const c = `__attribute__((weak)) double next(int i) { return i; }
void kernel(int n, double *A) { for (int i = 0; i < n; i++) A[i] = next(i); }`;
  for (const level of levels) {
    const request = { source: irOf(c, level), from: "llvm" as const, steps: "reverse i" };
    assert.equal((await engine.codegen(request, patiently)).status, 3, level);
  }
});

test("nor is one that a program may interpose", needing("clang-19"), async () => {
  const c = `double next(int i) { return i; }
__attribute__((visibility("hidden"))) double own(void) { return 100; }
void kernel(int n, double *A) { for (int i = 0; i < n; i++) A[i] = next(i) + own(); }`;
  const driver = `#include <stdio.h>
void kernel(int, double *);
double next(int i) { static int calls; return 10 * ++calls; }
double own(void) { return 0; }
int main(void) { double A[3]; kernel(3, A); printf("%g %g %g", A[0], A[1], A[2]); }`;
  const source = irOf(c, "-O0 -g -fPIC -fsemantic-interposition");
  assert.equal((await engine.codegen({ source, from: "llvm", steps: "reverse i" }, patiently)).status, 3);
  const code = await codeOf(source);
  for (const [compiler, file, text] of [
    ["clang-19", "input.ll", source],
    ["clang-19", "output.c", code],
    ["cc", "output.c", code],
  ]) {
    const library = compile(compiler, "-w -O2 -fPIC -shared", { [file]: text }, "library.so");
    assert.equal(
      run(compile("cc", `-Wl,--no-as-needed ${library}`, { "driver.c": driver }), []),
      "110 120 130",
    );
  }
});

sameOutput(
  "a function with a library's name is called if it is `nobuiltin`, or has other types",
  () => `declare double @fabs(double)
declare float @log(float)
define double @kernel() {
  %unused = call float @log(float 1.0)
  %x = call double @fabs(double -2.0) nobuiltin
  %y = call double @fabs(double -2.0) nobuiltin
  %difference = fsub double %x, %y
  ret double %difference
}`,
  `double own_fabs(double) __asm__("fabs"), kernel(void);
float own_log(float) __asm__("log");
static int calls;
double own_fabs(double x) { return ++calls * 10; }
float own_log(float x) { return ++calls; }
int main(void) { double result = kernel(); printf("%g %d", result, calls); }`,
);

test("a thread-local variable stays each thread's own", needing("clang-19"), async () => {
  const c = `_Thread_local double scale = 1;
void kernel(int n, double *restrict A) { for (int i = 0; i < n; i++) A[i] = scale * i; }`;
  const driver = `#include <stdio.h>
extern _Thread_local double scale;
void kernel(int, double *);
double A[64];
int main(void) { scale = 3, kernel(64, A); for (int k = 0; k < 64; k++) printf("%g ", A[k]); }`;
  for (const level of levels) {
    const source = irOf(c, level);
    const request = { source, from: "llvm" as const, steps: "auto", emit: "openmp" as const };
    const code = await codeOf(source, request);
    assertSameOutput(source, code, { "driver.c": driver }, [["cc", "-O2 -fopenmp"]]);
  }
});
