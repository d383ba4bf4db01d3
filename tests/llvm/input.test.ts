/** Pastes, names, positions and refusals, through the real LLVM module. */

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Input } from "../../wasm_bindings/src/protocol.js";
import { codeOf, engine, irOf, needing, patiently, succeeded } from "./support.js";

/** `body` runs for 0 <= %i < max(%n, 1), from line 7 on. */
function loop(body: string, head = "define void @kernel(i64 %n, ptr %A, ptr %B)") {
  return `${head} {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds double, ptr %A, i64 %i
  ${body}
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
`;
}
const clear = "store double 0.0, ptr %cell";

async function regionOf(source: string, options: Partial<Input> = {}) {
  return succeeded(await engine.analyze({ source, from: "llvm", ...options }, patiently)).regions[0];
}

async function textsOf(source: string, options: Partial<Input> = {}) {
  return (await regionOf(source, options)).statements.map((statement) => statement.text);
}

async function refusalOf(source: string, options: Partial<Input> = {}) {
  const { status, diagnostics } = await engine.analyze({ source, from: "llvm", ...options }, patiently);
  assert.equal(diagnostics.length, 1);
  return { status, ...diagnostics[0] };
}

async function assertSameSet(attempt: string, expected: string, context?: string) {
  assert.equal(succeeded(await engine.compare({ attempt, expected, context })).equal, true, attempt);
}

test("a comment ends at any line end", async () => {
  for (const end of ["\r\n", "\r"]) {
    const [statement] = (await regionOf(`; a comment\n${loop(clear)}`.replaceAll("\n", end))).statements;
    assert.equal(statement.source?.line, 8);
  }
});

test("a statement has its store's line, and the IR's names", async () => {
  const [statement] = (await regionOf(loop(clear))).statements;
  assert.equal(statement.text, "A[i] = 0.0;");
  assert.equal(statement.source?.line, 7);
  await assertSameSet(statement.domain, "[n] -> { S0[i] : i = 0 or 0 <= i < n }", "[n] -> { : n < 1000 }");
});

test("debug information gives names, rows and the iterators' own values", needing("clang-19"), async () => {
  const c = `double weigh(int, int);
void blur(int height, int width, double image[height][width]) {
  for (int row = 1; row < height; row += 2)
    for (int column = width - 1; column >= 0; column--)
      image[row][column] += image[row - 1][column] * weigh(row, column);
}`;
  const region = await regionOf(irOf(c, "-O0 -g"), { pure: ["weigh"] });
  assert.equal(region.function, "blur");
  assert.deepEqual(
    region.statements.map(({ text }) => text),
    ["image[row][column] += image[row - 1][column] * weigh(row, column);"],
  );
  await assertSameSet(
    region.statements[0].domain,
    "[height, width] -> { S0[r, c] : 1 <= r < height and r mod 2 = 1 and 0 <= c < width }",
    "[height, width] -> { : 0 <= height < 1000 and 0 <= width < 1000 }",
  );
  const optimised = await regionOf(irOf(c, "-O1 -g"), { pure: ["weigh"] });
  assert.deepEqual(optimised.statements[0].iterators, ["row", "column"]);
});

test("loops that the source names alike keep that name", needing("clang-19"), async () => {
  const c = `void kernel(int n, double *A, double *B) {
  for (int i = 0; i < n; i++) A[i] = 1;
  for (int i = 0; i < n; i++) { double t = A[i]; B[i] = t * t; }
}`;
  const source = irOf(c, "-O0 -g");
  assert.deepEqual(await textsOf(source), ["A[i] = 1.0;", "t = A[i];", "B[i] = t * t;"]);
  assert.equal((await regionOf(source, { steps: "fuse S0.i S1.i" })).loops.length, 1);
});

test("C labels name statements", needing("clang-19"), async () => {
  const c = `void kernel(int n, double *A) {
  for (int i = 0; i < n; i++) { if (i == 3) goto skip; Fill: A[i] = 1; skip:; }
  for (int i = 0; i < n; i++) A[i] += 2;
}`;
  const { statements } = await regionOf(irOf(c, "-O0 -g"));
  assert.deepEqual(
    statements.map(({ name }) => name),
    ["Fill", "S1"],
  );
});

test("iterators that are read after a nest do not hold it together", needing("clang-19"), async () => {
  const c = `int kernel(int n, int m, double A[n][m]) {
  int i, j = -9;
  for (i = 0; i < n; i++) for (j = 0; j < m; j++) A[i][j] = 1;
  return i + j;
}`;
  const { loops } = await regionOf(irOf(c, "-O0 -g"), { steps: "interchange i j" });
  assert.deepEqual(
    loops.map(({ name }) => name),
    ["j", "i"],
  );
});

test(
  "a cell that the optimiser kept in a register is an array element again",
  needing("clang-19"),
  async () => {
    const c = `void kernel(int n, double *restrict A, double *restrict B, double *C, double *D) {
  for (int i = 1; i < n; i++) A[i] = A[i - 1] * B[i];
  for (int i = 0; i < n; i++) C[0] += D[i];
}`;
    assert.deepEqual(await textsOf(irOf(c, "-O1 -g")), ["A[i] = A[i - 1] * B[i];", "C[0] += D[i];"]);
  },
);

test("without names, loops are i, j, k and parameters go by position", needing("clang-19"), async () => {
  const c = `void kernel(int n, double A[][8]) {
  for (int x = 0; x < n; x++) for (int y = 0; y < 8; y++) A[x][y] = 2;
}`;
  for (const level of ["-O0", "-O1"]) assert.deepEqual(await textsOf(irOf(c, level)), ["arg1[i][j] = 2.0;"]);
});

test("stepping pointers and running counters become subscripts", needing("clang-19"), async () => {
  const c = `void kernel(int n, int m, double *restrict p, double *restrict q) {
  int k = 0;
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) *p++ = q[k++];
}`;
  const region = await regionOf(irOf(c, "-O0 -g"), { steps: "interchange i j" });
  assert.equal(region.statements.length, 1);
  assert.deepEqual(
    region.loops.map(({ parallel }) => parallel),
    [true, true],
  );
});

test("a load is not moved past a call that may change it", async () => {
  const source = `${loop(`%old = load double, ptr %cell
  %more.weight = call double @weigh(i64 %i)
  %sum = fadd double %old, %more.weight
  store double %sum, ptr %cell`)}declare double @weigh(i64)`;
  assert.deepEqual(await textsOf(source), ["old = A[i];", "A[i] = old + weigh(i);"]);
  assert.deepEqual(await textsOf(source, { pure: ["weigh"] }), ["A[i] += weigh(i);"]);
});

test("`noalias` needs no overlap test, and differing types still do", async () => {
  const body = `%from = getelementptr inbounds i32, ptr %B, i64 %i
  %x = load i32, ptr %from
  %y = sitofp i32 %x to double
  store double %y, ptr %cell`;
  const overlaps = async (head?: string) =>
    (await regionOf(loop(body, head))).assumptions.some(({ kind }) => kind === "overlap");
  assert.equal(await overlaps(), true);
  assert.equal(await overlaps("define void @kernel(i64 %n, ptr noalias %A, ptr noalias %B)"), false);
});

test("`llvm.assume` is a known fact", async () => {
  const source = loop(clear).replace(
    "entry:",
    "entry:\n  %big = icmp sgt i64 %n, 10\n  call void @llvm.assume(i1 %big)",
  );
  const { context, statements } = await regionOf(source);
  assert.equal(statements.length, 1);
  await assertSameSet(context, "[n] -> { : n > 10 }", "[n] -> { : -1000 < n < 1000 }");
});

const pastes: Record<string, string> = {
  "attribute groups and metadata that were filtered out": loop(
    `${clear}, align 8, !dbg !12, !tbaa !5
    #dbg_value(i64 %i, !20, !DIExpression(), !21)
  call void @llvm.dbg.value(metadata i64 %i, metadata !20, metadata !DIExpression()), !dbg !21`,
    "define dso_local void @kernel(i64 noundef %n, ptr %A) local_unnamed_addr #0 !dbg !10",
  ),
  "a demangled name": loop(clear, "define void @ns::kernel(long, double*)(i64 %n, ptr %A)"),
  "the syntax of later versions": `${loop(
    clear,
    "define void @kernel(i64 %n, ptr writeonly captures(none) %A) #0",
  ).replace("icmp slt", "icmp samesign slt")}attributes #0 = { memory(argmem: write, errnomem: none) }`,
  "typed pointers": loop(clear).replace(/\bptr\b/g, "double*"),
  "lifetime markers without a size": loop(`${clear}\n  call void @llvm.lifetime.end.p0(ptr %room)`).replace(
    "entry:",
    "entry: %room = alloca i64",
  ),
  "tabs, and no last line end": loop(clear).replaceAll("  ", "\t").trimEnd(),
  "no-break spaces": loop(clear).replaceAll("  ", "\u00a0 "),
  "a closing fence alone": `${loop(clear)}\`\`\`\n`,
  "Windows line ends and a byte order mark": `\ufeff${loop(clear).replaceAll("\n", "\r\n")}`,
};
for (const [what, source] of Object.entries(pastes)) {
  test(`a paste may have ${what}`, async () => {
    const { statements } = await regionOf(source);
    assert.deepEqual(
      statements.map(({ text, source }) => [text, source?.line]),
      [["A[i] = 0.0;", 7]],
    );
  });
}

test("a paste may be in a Markdown fence, among prose", async () => {
  const source = `It's this "kernel:\n\`\`\`llvm\n${loop(clear)}\`\`\`\nCan it be tiled?`;
  for (const end of ["\n", "\r\n", "\r"]) {
    const [statement] = (await regionOf(source.replaceAll("\n", end))).statements;
    assert.deepEqual([statement.text, statement.source?.line], ["A[i] = 0.0;", 9]);
  }
});

test("demangled overloads stay different functions", async () => {
  const source = `${loop(`%x = call double @weigh(unsigned long)(i64 %i)
  store double %x, ptr %cell`)}define double @weigh(long)(i64 %x) { ret double 1.0 }`;
  const code = await codeOf(source);
  assert.match(code, /A\[i\] = weigh_1\(i\);/);
  assert.match(code, /double weigh\(long x\) \{/);
});

test("a string that looks like metadata does not cost the names", needing("clang-19"), async () => {
  const c = `char *cheer = "goal!9999";
void kernel(int n, double *A) { for (int x = 0; x < n; x++) A[x] = 0; }`;
  assert.deepEqual(await textsOf(irOf(c, "-O0 -g")), ["A[x] = 0.0;"]);
  const withIntrinsics = irOf(c, "-O0 -g -mllvm -write-experimental-debuginfo=false");
  assert.match(withIntrinsics, /call void @llvm.dbg.declare/);
  assert.deepEqual(await textsOf(withIntrinsics), ["A[x] = 0.0;"]);
});

test("a paste may lack its declarations", async () => {
  const body = `%x = call double @weigh(i64 %i)
  %y = call double @llvm.fabs.f64(double %x)
  store double %y, ptr %cell`;
  assert.match(await codeOf(loop(body)), /double weigh\(long\);/);
  assert.deepEqual(await textsOf(loop(body)), ["A[i] = fabs(weigh(i));"]);
});

test("a syntax error has LLVM's message, at its place", async () => {
  for (const end of ["\n", "\r\n", "\r"]) {
    const source = `; é😀\n${loop('%"é" = fadd double 1.0, %missing')}`.replaceAll("\n", end);
    const { status, code, message, source: at } = await refusalOf(source);
    assert.deepEqual([status, code, message], [1, "invalid-ir", "use of undefined value '%missing'"]);
    assert.deepEqual([at?.line, at?.column], [8, 27]);
    assert.equal(source.slice(at?.offset, at?.endOffset), "%missing");
  }
});

test("a byte order mark takes no column", async () => {
  const { source } = await refusalOf("\ufeffdefine nonsense");
  assert.deepEqual([source?.column, source?.offset, source?.endOffset], [8, 8, 16]);
});

test("the verifier's complaint is at the instruction at fault", async () => {
  const { message, source } = await refusalOf(loop("%early = add i64 %next, 1"));
  assert.deepEqual([message, source?.line], ["Instruction does not dominate all uses", 7]);
});

const refusals: [string, RegExp][] = [
  ["store <2 x double> zeroinitializer, ptr %cell", /vector type `<2 x double>`.*-fno-vectorize/],
  ["%old = atomicrmw add ptr %cell, i64 1 seq_cst", /atomic/],
  ['call void asm sideeffect "nop", ""()', /inline assembly/],
  ["store i256 0, ptr %cell", /`i256`/],
  ["store half 0.0, ptr %cell", /`half`/],
  ["%more.room = alloca double\n  store ptr %more.room, ptr %cell", /`alloca` inside a loop/],
  ["call void @llvm.debugtrap()", /`llvm.debugtrap`/],
  ["store i64 bitcast (<2 x i32> <i32 1, i32 2> to i64), ptr %cell", /vector type `<2 x i32>`/],
  ["store i8 0, ptr getelementptr (<vscale x 4 x i32>, ptr @g, i64 1)", /scalable vector/],
  ["call void (i32, ...) @report(i32 1, float 2.0)", /`float` among variable arguments/],
  ["call i32 @_setjmp(ptr %cell)", /returns twice/],
  ['call void @report() [ "deopt"() ]', /operand bundle/],
  ["%x = call double @llvm.ldexp.f64.i64(double 1.0, i64 %i)\n  store double %x, ptr %cell", /`llvm.ldexp/],
];
for (const [body, reason] of refusals) {
  test(`${body.split("\n")[0]} is refused with a reason`, async () => {
    const { status, code, message, notes, source } = await refusalOf(loop(body));
    assert.deepEqual([status, code, source?.line], [1, "unsupported-ir", 7]);
    assert.match([message, ...notes].join(" "), reason);
  });
}

const refusedFiles: [string, RegExp][] = [
  ['target triple = "msp430"\ntarget datalayout = "e-p:16:16"', /32 or 64 bits/],
  ['target triple = "i386-pc-linux-gnu"', /target datalayout/],
  ['target datalayout = "e-i32:64"', /pads `i32`/],
  ['@start = internal global ptr @kernel, section ".init_array"', /section `.init_array`/],
  ["@bits = global <2 x i1> <i1 0, i1 1>", /vector type/],
  [
    'target triple = "powerpc64le-linux-gnu"\n@quad = global fp128 0xL00000000000000003FFF000000000000',
    /`fp128`/,
  ],
  [
    "declare void @take(ptr byval(i64))\ndefine void @give(ptr %p) { call void @take(ptr %p) ret void }",
    /`byval`/,
  ],
  ["@one = global i32 0\n@other = alias i32, ptr @one", /an alias/],
  ['@one = external global i32\n@"\\01one" = external global i32', /two globals with one symbol/],
  ['module asm ".globl other; .set other, kernel"', /module-level assembly/],
  ['module asm ".globl own"\n@own = internal global i32 0', /module-level assembly/],
  ["@set = internal externally_initialized global i32 0", /`externally_initialized`/],
  ["define void @tagged() prefix i32 7 { ret void }", /prefix or prologue data/],
  ["define void @bare() naked { unreachable }", /`naked`/],
  ['define void @managed() gc "shadow-stack" { ret void }', /garbage collector/],
  ["define void @careful() strictfp { ret void }", /`strictfp`.*-frounding-math/],
  ["define void @low() null_pointer_is_valid { ret void }", /null is a valid address/],
  ["define void @bit(i1 signext %b) { ret void }", /`signext i1`/],
  [
    `define void @turns(i64 %n) {
  %top = call ptr @llvm.stacksave.p0()
  %first = alloca i8, i64 %n
  call void @keep(ptr %first)
  call void @llvm.stackrestore.p0(ptr %top)
  %second = alloca i8, i64 %n
  call void @keep(ptr %second)
  ret void
}`,
    /`alloca` after `llvm.stackrestore`.*one block/,
  ],
  ["define void @again() { musttail call void @again() ret void }", /`musttail`/],
  [
    `define void @tangle(i1 %c) {
  br i1 %c, label %a, label %b
a: %room = alloca i64
  call void @keep(ptr %room)
  br label %b
b: br label %a
}`,
    /`alloca` inside a loop/,
  ],
];
for (const [start, reason] of refusedFiles) {
  test(`a file that starts ${start.split("\n")[0]} is refused with a reason`, async () => {
    const { code, message, notes } = await refusalOf(`${start}\n${loop(clear)}`);
    assert.equal(code, "unsupported-ir");
    assert.match([message, ...notes].join(" "), reason);
  });
}

const throwing = `define void @thrower() personality ptr @handler {
  invoke void @risky() to label %fine unwind label %caught
fine:
  ret void
caught:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
`;

test("exceptions are refused, unless another function is asked for", async () => {
  const { message, notes, source } = await refusalOf(throwing + loop(clear));
  assert.match([message, ...notes].join(" "), /exception handling.*-fno-exceptions.*--function/);
  assert.equal(source?.line, 2);
  const result = await engine.codegen({ source: throwing + loop(clear), function: "kernel" }, patiently);
  assert.match(succeeded(result).diagnostics[0].notes[0], /does not define `thrower`/);
  assert.doesNotMatch(result.code ?? "", /thrower/);
});

test("a symbol that no assembler takes is renamed, with a warning", async () => {
  const source = loop(clear, "define void @clear-all(i64 %n, ptr %A)");
  const { diagnostics, code } = succeeded(await engine.codegen({ source }, patiently));
  assert.match(diagnostics[0].message, /`clear-all`.*`clear_all`/);
  assert.match(code ?? "", /void clear_all\(/);
});

test("IR without a function says so", async () => {
  assert.match((await refusalOf("declare void @f()")).message, /defines no function/);
});

test("limits are reported, and the module works on after each", async () => {
  const nested = `@g = external global ${"[1 x ".repeat(5000)}i8${"]".repeat(5000)}`;
  const long = loop(Array.from({ length: 20_001 }, () => clear).join("\n"));
  const endless = `%t = type { %t }\n@g = external global %t\n${loop(clear)}`;
  for (const source of [nested, long, endless]) {
    const { status, code } = await refusalOf(source);
    assert.deepEqual([status, code], [4, "limit"]);
    assert.deepEqual(await textsOf(loop(clear)), ["A[i] = 0.0;"]);
  }
});

test("values that are shared over and over do not blow the text up", async () => {
  const doubling = Array.from({ length: 300 }, (_, k) => `%x${k + 1} = fmul double %x${k}, %x${k}`);
  const body = ["%x0 = sitofp i64 %i to double", ...doubling, "store double %x300, ptr %cell"].join("\n");
  const { program } = succeeded(await engine.program({ source: loop(body), from: "llvm" }, patiently));
  assert.ok(program && program.length < 100_000);
});

test("nor do those in a branch that only picks a value", async () => {
  const maxima = Array.from(
    { length: 40 },
    (_, k) => `%x${k + 1} = call i64 @llvm.smax.i64(i64 %x${k}, i64 ${k})`,
  );
  const source = `define i64 @pick(i1 %c, ptr %p) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %x0 = load i64, ptr %p
  ${maxima.join("\n")}
  br label %join
join:
  %x = phi i64 [ %x40, %arm ], [ 0, %entry ]
  ret i64 %x
}`;
  const { program } = succeeded(await engine.program({ source, from: "llvm" }, patiently));
  assert.ok(program && program.length < 100_000);
});

test("a mask that is left of a conversion to unsigned leaves the subscript affine", async () => {
  for (const mask of [2n ** 32n - 8n, 2n ** 35n - 8n]) {
    const { statements } = await regionOf(
      loop(`%wide = shl nsw i64 %i, 3
  %index = and i64 %wide, ${mask}
  %far = getelementptr inbounds double, ptr %A, i64 %index
  store double 0.0, ptr %far`),
    );
    assert.match(statements[0].writes[0], /A\[8i\]/);
  }
});
