/** What `--emit openmp` prints keeps the result under GCC and Clang, whichever pragmas they honour. */

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.js";
import { type Case, describeCases, kernel } from "./cases.js";
import { everyBuild } from "./harness.js";

const integers = "int n, int A[restrict][40], int *restrict Y";
const reals = "int n, double A[restrict][40], double *restrict Y";
const along = (statement: string) => `\n  for (int i = 0; i < n; i++)\n    ${statement}`;
const across = (statement: string) => along(`for (int j = 0; j < n; j++)\n      ${statement}`);
/** A loop over `i` that updates the scalar `s`. */
const into = (declaration: string, statement: string, result = "s") =>
  `\n  ${declaration};${along(statement)}\n  Y[0] = ${result};`;

function marked(steps: string, source: string, contains: RegExp, more: Partial<Case> = {}): Case {
  return { steps, source, contains, emit: "openmp", values: { n: [0, 1, 2, 37] }, names: [], ...more };
}

const both = "parallel i reduce=s; vectorize i";
const onBoth = /parallel for simd reduction/;
const rounds = { tolerance: 1e-12 };
const math = "#include <math.h>";

describeCases(
  "OpenMP under both compilers",
  {
    "an update that `atomic` does not take": marked(
      "parallel i reduce=Y",
      kernel(integers, across("Y[A[i][j]] = Y[A[i][j]] + A[i][j] + 1;")),
      /omp atomic/,
    ),
    "an update inside a macro's parentheses": marked(
      "parallel i reduce=Y",
      kernel(integers, across("ADD(Y[A[j][i]], A[i][j]);"), "#define ADD(x, e) ((x) += (e))"),
      /omp atomic/,
    ),
    "updates of one array in several forms": marked(
      "parallel i reduce=Y",
      kernel(integers, across("{ Y[j]--; Y[j] = 2 - A[i][j] + Y[j]; Y[A[i][j]] -= i; }")),
      /omp atomic/,
      { lacks: /critical/ },
    ),
    "a target that a macro spells": marked(
      "parallel i reduce=Y",
      kernel(reals, across("AT(j) = AT(j) + A[i][j] - 1;"), "#define AT(k) Y[k * k]"),
      /omp atomic/,
      rounds,
    ),
    "maxima in a row, called from a critical section": marked(
      "parallel i reduce=max",
      kernel(
        integers,
        "\n#pragma omp critical\n  maxima(n, A, Y);",
        `static void maxima(${integers}) {${across("Y[A[i][j]] = j * i > Y[A[i][j]] ? j * i : Y[A[i][j]];")}\n}`,
      ),
      /omp critical\(/,
      { names: ["maxima"] },
    ),
    "a row of long double": marked(
      "parallel i reduce=s",
      kernel(integers, `\n  long double s[40] = {0};${across("s[j] += A[i][j];")}\n  Y[0] = s[0] - s[1];`),
      /long double \*s_part =/,
    ),
    "a sum of long double": marked(
      both,
      kernel(integers, into("long double s = 1", "s += A[i][0];")),
      onBoth,
    ),
    "a sum of 128 bits": marked(both, kernel(integers, into("__int128 s = 1", "s += A[i][0];")), onBoth),
    "an element on vector lanes": marked(
      "vectorize j reduce=Y",
      kernel("int n, long A[restrict][40], long *restrict Y", across("Y[i] += A[i][j];")),
      /omp simd reduction/,
    ),
    "an element behind a pointer": marked(
      "parallel i reduce=Y; vectorize i",
      kernel(reals, along("*Y = *Y + A[i][1];")),
      onBoth,
      rounds,
    ),
    "an element that a coalesced loop updates": marked(
      "coalesce i j as=c; parallel c reduce=Y",
      kernel(integers, across("Y[3] ^= A[i][j] << j % 9;")),
      /parallel for reduction/,
    ),
    "a member of a structure": marked(
      both,
      kernel(integers, into("struct { int a, b; } s = {1, 2}", "s.b += A[i][0];", "s.a + s.b")),
      /parallel for/,
    ),
    "an element that both loops update": marked(
      "parallel i reduce=Y; vectorize j reduce=Y; promote j",
      kernel(integers, along("{ Y[0]++; for (int j = 0; j < n; j++) Y[0] += A[i][j]; }")),
      /parallel for reduction.*omp simd reduction/s,
    ),
    "an expanded scalar": marked(
      "expand s; vectorize j reduce=s",
      kernel(integers, along("{ int s = i; for (int j = 0; j < n; j++) s += A[i][j]; Y[i] = s; }")),
      /omp simd reduction/,
    ),
    "a sum that each iteration starts anew": marked(
      "parallel i reduce=s",
      kernel(integers, along("{ int s = i; for (int j = 0; j < n; j++) s += A[i][j]; Y[i] = s; }")),
      /parallel for private\(s\)\n/,
    ),
    "a scalar that a macro names": marked(
      both,
      kernel(integers, into("int s = 1", "ADD(A[i][0]);"), "#define ADD(e) s += e"),
      onBoth,
    ),
    "a static sum": marked(both, kernel(integers, into("static unsigned s", "s += A[i][0];")), onBoth),
    "a thread-local sum on vector lanes": marked(
      "vectorize i reduce=s",
      kernel(integers, into("s = 1", "s += A[i][0];"), "static _Thread_local unsigned s;"),
      /omp simd reduction/,
      { names: ["s"] },
    ),
    "`auto` keeps a thread-local variable on its thread": marked(
      "auto tile=4",
      kernel(
        integers,
        `\n  scale = n;${across("A[i + 1][j + 1] = (A[i][j + 1] + A[i + 1][j] + scale) % 99;")}${along("Y[i] += scale;")}`,
        "static __thread int scale;",
      ),
      /omp simd/,
      { names: ["scale"], lacks: /parallel/ },
    ),
    "a sum in a nest that stays as it was written": marked(
      "parallel j",
      kernel(integers, `${along("Y[0] += A[i][0];")}\n  for (int j = 0; j < n; j++)\n    A[j][1]++;`),
      /parallel for/,
    ),
    "a narrow sum that wraps": marked(
      both,
      kernel(integers, into("signed char s = 1", "s += 50 * A[i][0];")),
      onBoth,
    ),
    "a sum whose parts would overflow": marked(
      both,
      kernel(integers, into("int s = -2000000000", "s += (i < 4) * 1000000000;")),
      onBoth,
    ),
    "a product whose parts would overflow": marked(
      both,
      kernel(integers, into("int s = 0", "s = s * (A[i][0] + 1000);")),
      onBoth,
    ),
    "products in a row that would overflow in another order": marked(
      "parallel i reduce=Y",
      kernel(integers, across("Y[A[0][j]] *= (i > 0) * 100000;")),
      /omp atomic/,
    ),
    "a type that another build makes floating": marked(
      both,
      kernel(
        reals,
        into("NUMBER s = 1", "s += (NUMBER)(i / 4.0);"),
        "#ifndef NUMBER\n#define NUMBER int\n#endif",
      ),
      onBoth,
      { prelude: "#define NUMBER double", fallsBack: true },
    ),
    "bitwise operators": marked(
      "parallel i reduce=and,or; vectorize i",
      kernel(
        integers,
        into("short s = -1, t = 0", "{ s &= ~(1 << i % 9); t |= A[i][0] << i % 9; }", "s + 2 * t"),
      ),
      /reduction\(&:s\) reduction\(\|:t\)/,
    ),
    "a sum of nothing keeps a negative zero": marked(
      both,
      kernel(reals, into("double s = -0.0", "s += i + 1;")),
      onBoth,
    ),
    "fmax from a NaN": marked(
      "parallel i reduce=max; vectorize i",
      kernel(reals, into("double s = NAN", "s = fmax(s, A[i][0]);"), math),
      onBoth,
    ),
    "fmin of nothing but NaNs": marked(
      both,
      kernel(reals, into("float s = NAN", "s = fminf(A[i][0] * NAN, s);", "s != s"), math),
      onBoth,
    ),
    "a maximum of infinities": marked(
      both,
      kernel(
        reals,
        into("double s = -INFINITY", "s = A[i][0] - INFINITY > s ? A[i][0] - INFINITY : s;"),
        math,
      ),
      onBoth,
    ),
    "a minimum that stays NaN": marked(
      both,
      kernel(reals, into("double s = NAN", "s = s > A[i][0] ? A[i][0] : s;"), math),
      onBoth,
    ),
    "an unsigned maximum of signed values": marked(
      both,
      kernel(integers, into("unsigned s = 0", "s = s > A[i][0] - 3 ? s : A[i][0] - 3;")),
      /reduction\(max:s\)/,
    ),
    "a pragma is never an unbraced body": marked(
      "parallel j",
      kernel(
        reals,
        "\n  int i, j;\n  for (i = 1; i < n; i++)\n    for (j = 0; j < n; j++)\n      A[i][j] += A[i - 1][j];",
      ),
      /parallel for/,
    ),
    "nor that of a test": marked(
      "parallel i reduce=Y",
      kernel(integers, across("if (j % 3 == 0) Y[j] += A[i][j]; else if (j > i) Y[A[i][j]]++;")),
      /omp atomic/,
    ),
    "narrow and unsigned iterators": marked(
      "parallel i; vectorize j",
      kernel(
        "unsigned char n, int A[][40]",
        "\n  for (unsigned char i = n; i != 0; i--)\n    for (unsigned long j = i; j < n; j += 3)\n      A[i][j]++;",
      ),
      /parallel for.*omp simd/s,
    ),
    "jumps inside an iteration": marked(
      "parallel i; vectorize i",
      kernel(integers, along("{ if (A[i][0] > 3) continue; if (A[i][1]) goto on; Y[i] = 1; on: Y[i]++; }")),
      /parallel for simd/,
    ),
  },
  everyBuild,
);

const codegen = (source: string, steps: string) => createEngine().codegen({ source, steps, emit: "openmp" });

describe("`reduce=` refuses an update whose order matters", () => {
  for (const [declaration, statement] of [
    ["int s = 0", "s = (unsigned)A[i][0] > s ? (unsigned)A[i][0] : s;"],
    ["int s = 0", "s = (unsigned)A[i][0] > (unsigned)s ? A[i][0] : s;"],
    ["signed char s = 0", "s = A[i][0] > s ? A[i][0] : s;"],
    ["int s = 0", "s = (char)A[i][0] > s ? A[i][0] : s;"],
    ["int s = 0", "s = A[i][0] + s > s ? A[i][0] + s : s;"],
    ["double s = 0", "s = s > A[i][0] ? s : A[i][0];"],
    ["double s = 0", "s = fmaxf(s, A[i][0]);"],
    ["double s = 0", "s = fmax((int)s, A[i][0]);"],
    ["long s = 0", "s = fmax(s, A[i][0]);"],
    ["int s = 0", "s += A[i][0] - 0.5;"],
    ["int s = 0", "s = s + A[i][0] - 0.5;"],
    ["int s = 0", "s = (char)s + A[i][0];"],
    ["int s = 0", "s = A[i][0] - s;"],
    ["int s = 0", "s += s * A[i][0];"],
    ["_Bool s = 0", "s -= A[i][0];"],
  ] as const) {
    test(`${declaration}; ${statement}`, async () => {
      const result = await codegen(
        kernel(integers, into(declaration, statement), math),
        "parallel i reduce=s",
      );
      assert.equal(result.diagnostics[0]?.code, "unknown-reduction");
    });
  }

  test("fmax beside a comparison, which treats a NaN differently", async () => {
    const body = into("double s = Y[1]", "{ s = fmax(s, A[i][0]); s = A[i][1] > s ? A[i][1] : s; }");
    assert.equal((await codegen(kernel(reals, body, math), "parallel i reduce=max")).status, 3);
  });
});

describe("no step moves the use of a thread-local variable to another thread", () => {
  for (const [preamble, use, steps] of [
    ["_Thread_local int scale;", "scale", "parallel i"],
    ["__thread int scale;", "scale", "wavefront i j"],
    ["#include <threads.h>\nthread_local int scale;", "scale", "diamond i j size=4"],
    ["int scale;\n#pragma omp threadprivate(scale)", "scale", "parallel j"],
    ["__thread int scale;\nstatic int get(void) { return scale; }", "get()", "parallel i"],
  ] as const) {
    test(`${steps}, after ${JSON.stringify(preamble)}`, async () => {
      const result = await codegen(kernel(integers, across(`A[i][j] *= ${use};`), preamble), steps);
      assert.equal(result.code, undefined);
      assert.match(result.diagnostics[0]?.message ?? "", /its own `scale`/);
    });
  }
});

describe("a marked loop without its pragma gets a warning", () => {
  for (const [steps, body, expected] of [
    [
      "parallel i j",
      across("if (j < i) A[i][j]++;"),
      /`j` gets no `omp parallel for`.*already runs on threads/,
    ],
    ["vectorize i; parallel j", across("A[i][j]++;"), /`j` gets no `omp parallel for`.*inside a vector loop/],
    ["vectorize i reduce=Y", across("Y[j] += A[i][j];"), /`i` gets no `omp simd`.*`Y`/],
    [
      "parallel i; unroll i",
      "for (int i = 0; i < 3; i++) Y[i]++;",
      /`i` gets no `omp parallel for`.*unrolled/,
    ],
  ] as const) {
    test(steps, async () => {
      const request = { source: kernel(integers, body), steps, emit: "openmp" } as const;
      const engine = createEngine();
      for (const result of [await engine.codegen(request), await engine.analyze(request)]) {
        assert.equal(result.status, 0);
        assert.match(result.diagnostics.map(({ message }) => message).join("\n"), expected);
      }
      assert.deepEqual((await engine.codegen({ ...request, emit: "c" })).diagnostics, []);
    });
  }
});
