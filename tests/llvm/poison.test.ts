/** Poison and `undef` are values in IR, and undefined behaviour in C. Each driver prints only defined ones. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { codeOf, engine, irOf, needing, patiently, sameOutput, strictJudges, succeeded } from "./support.js";

const limits = "#include <limits.h>\n";

sameOutput(
  "an overflow may be stored, passed, returned or put in a PHI",
  () => `declare void @ignore(i32)
define i32 @kernel(i32 %x, ptr %out) {
  %sum = add nsw i32 %x, 1
  store i32 %sum, ptr %out
  %product = mul nsw i32 %x, 3
  call void @ignore(i32 %product)
  %magnitude = call i32 @llvm.abs.i32(i32 %x, i1 true)
  call void @ignore(i32 %magnitude)
  %joined = or disjoint i32 %x, 1
  call void @ignore(i32 %joined)
  %shifted = shl i32 1, %x
  call void @ignore(i32 %shifted)
  %difference = sub nsw i32 0, %x
  ret i32 %difference
}
define void @count(i32 %start, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %start, %entry ], [ %k.next, %loop ]
  %cell = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %k, ptr %cell
  %k.next = add nsw i32 %k, 1
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}`,
  `${limits}int kernel(int, int *), seen, out[4];
void count(int, int *);
void ignore(int x) { seen += x == 12; }
int main(void) {
  kernel(INT_MAX, out), kernel(INT_MIN, out);
  seen = 0;
  int result = kernel(4, out);
  printf("%d %d %d ", result, out[0], seen);
  count(INT_MAX - 1, out);
  printf("%d %d", out[0], out[1]);
}`,
  strictJudges,
);

sameOutput(
  "a branch on an overflow counts only if it is reached",
  () => `declare void @leave(i32)
define void @kernel(i32 %x, ptr %out) {
  %sum = add nsw i32 %x, 1
  store i32 %sum, ptr %out
  call void @leave(i32 %x)
  %small = icmp slt i32 %sum, 5
  br i1 %small, label %clear, label %done
clear:
  store i32 0, ptr %out
  br label %done
done:
  ret void
}
define i32 @peek(i32 %x, i1 zeroext %wanted, ptr %p) {
entry:
  %sum = add nsw i32 %x, 1
  br i1 %wanted, label %read, label %done
read:
  %cell = getelementptr inbounds i32, ptr %p, i32 %sum
  %value = load i32, ptr %cell
  br label %done
done:
  %result = phi i32 [ %value, %read ], [ 7, %entry ]
  store i32 %sum, ptr %p
  ret i32 %result
}`,
  `${limits}#include <stdlib.h>
void kernel(int, int *);
int peek(int, _Bool, int *), cells[2] = {0, 9};
void leave(int x) { printf("%d", x), exit(0); }
int main(void) { printf("%d %d ", peek(0, 1, cells), peek(INT_MAX, 0, cells)), kernel(INT_MAX, cells); }`,
  strictJudges,
);

const conversions = ["i1", "i8", "i13", "i32", "i64", "i128"].flatMap((type) =>
  ["fptosi", "fptoui"].map((op) => ({ op, type })),
);
sameOutput(
  "a real number may be too large for the integer that it becomes",
  () => `define void @kernel(double %x, ptr %out) {
${conversions
  .map(
    ({ op, type }, k) => `  %n${k} = ${op} double %x to ${type}
  %frozen${k} = freeze ${type} %n${k}
  %real${k} = ${op === "fptosi" ? "sitofp" : "uitofp"} ${type} %frozen${k} to double
  %cell${k} = getelementptr inbounds double, ptr %out, i64 ${k}
  store double %real${k}, ptr %cell${k}`,
  )
  .join("\n")}
  ret void
}`,
  `void kernel(double, double *);
double out[12];
int main(void) {
  kernel(1e300, out), kernel(-1e300, out), kernel(__builtin_nan(""), out), kernel(1e4, out);
  printf("%d %d ", out[4] >= -4096 && out[4] < 4096, out[5] >= 0 && out[5] < 8192);
  for (int k = 6; k < 12; k++) printf("%.0f ", out[k]);
  kernel(-2147483648.5, out), printf("%.0f %.0f ", out[6], out[8]);
  kernel(4294967295.5, out), printf("%.0f ", out[7]);
  kernel(1.8e19, out), printf("%.0f %.0f %.0f ", out[9], out[10], out[11]);
  kernel(-0.5, out);
  for (int k = 0; k < 12; k++) printf("%.0f ", out[k]);
}`,
  strictJudges,
);

sameOutput(
  "an unset value may be frozen or passed",
  () => `declare void @see(i32, i32)
define void @through_phi(i1 zeroext %set) {
entry:
  br i1 %set, label %arm, label %join
arm:
  call void @see(i32 0, i32 0)
  br label %join
join:
  %x = phi i32 [ 5, %arm ], [ undef, %entry ]
  %flag = zext i1 %set to i32
  call void @see(i32 %flag, i32 %x)
  ret void
}
define void @through_memory(i1 zeroext %set) {
entry:
  %cells = alloca [2 x i32]
  %second = getelementptr inbounds i32, ptr %cells, i64 1
  br i1 %set, label %arm, label %join
arm:
  call void @see(i32 0, i32 0)
  store i32 6, ptr %second
  br label %join
join:
  %x = load i32, ptr %second
  %flag = zext i1 %set to i32
  call void @see(i32 %flag, i32 %x)
  %frozen = freeze i32 %x
  %same = icmp eq i32 %frozen, %frozen
  %one = zext i1 %same to i32
  call void @see(i32 1, i32 %one)
  ret void
}`,
  `void through_phi(_Bool), through_memory(_Bool);
void see(int is_set, int x) { printf("%d ", is_set ? x : -1); }
int main(void) { through_phi(0), through_phi(1), through_memory(0), through_memory(1); }`,
  strictJudges,
);

sameOutput(
  "a pointer may leave its object, and an offset may wrap",
  () => `@cells = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
define zeroext i1 @wraps(ptr %p, i64 %k) {
  %q = getelementptr i8, ptr %p, i64 %k
  %below = icmp ult ptr %q, %p
  ret i1 %below
}
define ptr @beside(i64 %k) {
  %q = getelementptr inbounds [4 x i32], ptr @cells, i64 0, i64 %k
  ret ptr %q
}
define ptr @from_null(i64 %k) {
  %q = getelementptr i8, ptr null, i64 %k
  ret ptr %q
}
define i8 @there_and_back(ptr %p, i64 %a, i64 %b) {
  %far = getelementptr i8, ptr %p, i64 %a
  %near = getelementptr i8, ptr %far, i64 %b
  %x = load i8, ptr %near
  ret i8 %x
}
define i32 @before(ptr %p, i64 %k) {
  %index = add i64 %k, 4611686018427387903
  %cell = getelementptr i32, ptr %p, i64 %index
  %x = load i32, ptr %cell
  ret i32 %x
}`,
  `${limits}extern int cells[4];
_Bool wraps(void *, long);
int *beside(long), before(int *, long);
void *from_null(long);
char there_and_back(void *, long, long);
int main(void) {
  beside(100), beside(LONG_MAX);
  printf("%d %d %d %p ", wraps(cells, 1), wraps(cells, LONG_MIN), *beside(2), from_null(64));
  printf("%d %d", there_and_back(cells, LONG_MIN + 1, LONG_MIN + 3), before(cells, 3));
}`,
  strictJudges,
);

sameOutput(
  "a counter that overflows unused does not steer a stepping pointer",
  () => `define void @kernel(ptr %start, ptr %end, ptr %last) {
entry:
  br label %loop
loop:
  %small = phi i8 [ 0, %entry ], [ %small.next, %loop ]
  %p = phi ptr [ %start, %entry ], [ %p.next, %loop ]
  store i8 %small, ptr %last
  store i8 1, ptr %p
  %small.next = add nsw i8 %small, 1
  %p.next = getelementptr inbounds i8, ptr %p, i64 1
  %more = icmp ne ptr %p.next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}`,
  `void kernel(char *, char *, char *);
char cells[300], last;
int main(void) { kernel(cells, cells + 200, &last); printf("%d %d", cells[199], cells[200]); }`,
  strictJudges,
);

test("what steers a loop stays exact, and a wrapping sum is a reduction", needing("clang-19"), async () => {
  const c = `void kernel(int n, int *restrict A, int *restrict total) {
  for (int i = 1; i < n; i++) { A[i - 1] = i + 1; *total += A[i - 1]; }
}`;
  const source = irOf(c, "-O0 -g");
  const [region] = succeeded(await engine.analyze({ source, from: "llvm" }, patiently)).regions;
  assert.deepEqual(
    region.statements.map(({ text }) => text),
    ["A[i - 1] = i + 1;", "total[0] += (unsigned)A[i - 1];"],
  );
  assert.deepEqual(region.assumptions, []);
  assert.match(await codeOf(source, { steps: "parallel i reduce=total", emit: "openmp" }), /reduction\(\+/);
});
