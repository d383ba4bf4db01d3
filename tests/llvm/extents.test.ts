/** In IR an array type binds no index, and a range or an array may be empty. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertSameOutput,
  codeOf,
  engine,
  irOf,
  judges,
  needing,
  patiently,
  sameOutput,
  strictJudges,
  succeeded,
} from "./support.js";

/** Sets `count` cells, each to its index, through `getelementptr inbounds ADDRESS`. */
function filling(name: string, address: string) {
  return `define void @${name}(ptr %A, i64 %count) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds ${address}
  %x = sitofp i64 %k to double
  store double %x, ptr %cell
  %next = add nsw i64 %k, 1
  %more = icmp slt i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
`;
}

const leaving = `@square = global [8 x [8 x double]] zeroinitializer
@elsewhere = external global [4 x double]
@replaced = weak global [4 x double] zeroinitializer
@single = external global double
${filling("parameter", "[4 x double], ptr %A, i64 1, i64 %k")}
${filling("global", "[8 x [8 x double]], ptr @square, i64 0, i64 1, i64 %k")}
${filling("declared", "[4 x double], ptr @elsewhere, i64 0, i64 %k")}
${filling("weak", "[4 x double], ptr @replaced, i64 0, i64 %k")}
${filling("scalar", "double, ptr @single, i64 %k")}`;
const leavingDriver = `extern double square[64];
double cells[64], elsewhere[64], replaced[64], single[64];
void parameter(void *, long), global(void *, long), declared(void *, long), weak(void *, long), scalar(void *, long);
int main(void) {
  parameter(cells, 40), global(0, 40), declared(0, 40), weak(0, 40), scalar(0, 40);
  for (int k = 0; k < 64; k++) printf("%g %g %g %g %g\\n", cells[k], square[k], elsewhere[k], replaced[k], single[k]);
}`;

// The sanitizer would go by the size of the weak definition.
const optimisers = judges.slice(0, 2);

sameOutput("an index may leave its array type", () => leaving, leavingDriver, optimisers);

test("so it may in the loops that the engine rewrites", needing("clang-19"), async () => {
  const driver = { "driver.c": `#include <stdio.h>\n${leavingDriver}` };
  assertSameOutput(leaving, await codeOf(leaving, { steps: "auto" }), driver, optimisers);
});

test("an index may leave the row of a C99 array parameter", needing("clang-19"), async () => {
  const c = `void kernel(int n, int m, int w, double A[n][m]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < w; j++) A[i][j] = 2 * A[i][j] + i;
}`;
  const driver = `#include <stdio.h>
void kernel(int, int, int, void *);
double A[64];
int main(void) { kernel(3, 4, 4, A), kernel(3, 4, 9, A); for (int k = 0; k < 64; k++) printf("%g ", A[k]); }`;
  const ir = irOf(c, "-O0 -g");
  assertSameOutput(ir, await codeOf(ir, { steps: "interchange i j" }), { "driver.c": driver }, strictJudges);
});

const rows: [loops: string, element: string, keepsRows: boolean][] = [
  ["for (int j = 0; j < m; j++)", "A[i][j]", true],
  ["for (int j = 1; j < m - 1; j++)", "A[i][j + 1]", true],
  ["for (int j = m - 1; j > 0; j--)", "A[i][j - 1]", true],
  ["for (int j = 0; j <= i; j++)", "A[i][i - j]", true],
  ["for (int j = i + 1; j < m; j += 2)", "A[i][j]", true],
  ["for (unsigned j = 0; j < m; j++)", "A[i][j]", true],
  ["for (int j = 0; j <= m; j++)", "A[i][j]", false],
  ["for (int j = 0; j < m; j++)", "A[i][j - 1]", false],
  ["for (int j = 0; j < m; j++)", "A[i][j + 1]", false],
  ["for (int j = 0; j < m; j++)", "A[i][i + j]", false],
  ["for (int j = i; j != m - 2; j++)", "A[i][j]", false],
];

async function keptRows(level: string): Promise<boolean[]> {
  const kernels = rows.map(
    ([loops, element], k) =>
      `void f${k}(int m, double A[][m]) { for (int i = 0; i < m; i++) ${loops} ${element} = i; }`,
  );
  const source = irOf(kernels.join("\n"), level);
  const { program } = succeeded(await engine.program({ source, from: "llvm" }, patiently));
  const { definitions } = JSON.parse(program ?? "") as { definitions: { parameters: string[] }[] };
  return definitions.map(({ parameters }) => parameters[1] === "double (*A)[m]");
}

test("rows are kept just where no subscript leaves them", needing("clang-19"), async () => {
  assert.deepEqual(
    await keptRows("-O0 -g"),
    rows.map(([, , keepsRows]) => keepsRows),
  );
});

test("optimised loops keep them in the plain cases, and never wrongly", needing("clang-19"), async () => {
  const kept = await keptRows("-O1 -g");
  assert.deepEqual(kept.slice(0, 2), [true, true]);
  assert.deepEqual(
    rows.filter(([, , keepsRows], k) => kept[k] && !keepsRows),
    [],
  );
});

sameOutput(
  "an empty range may be null, and a range may be copied onto itself",
  () => `define i32 @kernel(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  %half = lshr i64 %n, 1
  call void @llvm.memset.p0.i64(ptr %to, i8 120, i64 %half, i1 false)
  call void @llvm.memset.p0.i64(ptr %from, i8 0, i64 0, i1 false)
  %none = icmp eq ptr %to, null
  %result = zext i1 %none to i32
  ret i32 %result
}`,
  `int kernel(char *, char *, long);
char one[] = "abcdef", other[] = "ABCDEF";
int main(void) {
  printf("%d ", kernel(0, 0, 0));
  printf("%d ", kernel(one, other, 4));
  printf("%d %s %s", kernel(other, other, 6), one, other);
}`,
  [...strictJudges, ["clang-19", "-O0 -Dmemcpy=must_not_be_called"]],
);

sameOutput(
  "a local array may be empty, and takes stack only where the IR does",
  () => `declare void @see(ptr)
define void @empty(i32 %n) {
  %cells = alloca double, i32 %n
  call void @see(ptr %cells)
  ret void
}
define void @rarely(i1 zeroext %wanted) {
entry:
  br i1 %wanted, label %large, label %done
large:
  %cells = alloca [1000000000 x i8]
  call void @see(ptr %cells)
  br label %done
done:
  call void @see(ptr null)
  ret void
}`,
  `void empty(int), rarely(_Bool);
void see(void *p) { printf("seen "); }
int main(void) { empty(0), empty(3), rarely(0); }`,
  strictJudges,
);
