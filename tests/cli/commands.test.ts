// Flags, output and exit codes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { kernel, workspace } from "./polyplay.js";

const copy = `void copy(int n, double *A, double *B) {
  for (int i = 0; i < n; i++) A[i] = B[i];
}
`;

test("--version and --help", (t) => {
  const { run } = workspace(t);
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url)));
  assert.equal(run(["--version"]).stdout, `${version}\n`);
  const manual = readFileSync(new URL("../../docs/cli.md", import.meta.url), "utf8");
  for (const command of ["analyze", "codegen", "serve"]) {
    const { status, stdout } = run([command, "--help"]);
    assert.equal(status, 0);
    for (const flag of stdout.match(/--[a-z-]+/g))
      assert.ok(manual.includes(flag), `docs/cli.md lacks ${flag}`);
  }
});

test("the report shows statements, dependences and loops", (t) => {
  const { status, stdout } = workspace(t).run(["analyze", "k.c"]);
  assert.equal(status, 0);
  assert.match(stdout, /S0 \(line 4\): A\[i\]\[j\] = A\[i - 1\]\[j \+ 1\]/);
  assert.match(stdout, /flow +A +S0 -> S0 +\(1, -1\)/);
  assert.match(stdout, /^ +i +sequential\n +j +parallel$/m);
});

test("--json, with memory-based dependences on request", (t) => {
  const { run } = workspace(t);
  const region = (...flags) =>
    JSON.parse(run(["analyze", "-", "--json", ...flags], { input: kernel }).stdout).regions[0];
  assert.equal(region().function, "kernel");
  assert.equal(region().memoryDependences, undefined);
  assert.equal(region("--memory-based").memoryDependences[0].kind, "flow");
});

const failures = [
  [1, ["missing.c"], /`missing.c` cannot be read: no such file/],
  [1, ["."], /cannot be read/],
  [1, ["empty.c"], /^empty\.c.* error: /],
  [1, ["broken.c"], /^broken\.c:4:\d+: error: .*\n +4 \| .*\n +\| +\^/],
  [2, [], /missing required argument/],
  [2, ["k.c", "--emit", "fortran"], /c, openmp/],
  [2, ["k.c", "--region", "0"], /whole number/],
  [2, ["k.c", "--frobnicate"], /unknown option/],
  [2, ["k.c", "-t", "reverse q"], /^steps:1:\d+: error: .*`q`.*\n +1 \| reverse q\n/],
  [3, ["k.c", "-t", "interchange i j"], /^steps:1:1: error: [\s\S]*A\[1\]\[1\][\s\S]*skew/],
  [4, ["deep.c"], /256/],
  [4, ["k.c", "--timeout", "0.001"], /time limit/],
];
for (const [status, args, message] of failures) {
  test(`codegen ${args.join(" ")} exits ${status} with a message and no file`, (t) => {
    const { run, list } = workspace(t, {
      "k.c": kernel,
      "empty.c": "",
      "broken.c": kernel.replace("= A[i - 1]", "= = A[i - 1]"),
      "deep.c": kernel.replace("A[i - 1][j + 1]", `${"(".repeat(999)}1${")".repeat(999)}`),
    });
    const files = list();
    const result = run(["codegen", ...args, "-o", "out.c"]);
    assert.deepEqual([result.status, result.stdout, list()], [status, "", files]);
    assert.match(result.stderr, message);
    assert.doesNotMatch(result.stderr, /^\s+at /m);
  });
}

test("a failure under --json still prints the result", (t) => {
  const { run } = workspace(t);
  for (const [status, ...args] of [
    [1, "missing.c"],
    [3, "k.c", "-t", "interchange i j"],
  ]) {
    const result = run(["analyze", "--json", ...args]);
    assert.equal(result.status, status);
    assert.equal(JSON.parse(result.stdout).diagnostics[0].severity, "error");
  }
});

test("headers are found beside the file and through -I, and -D reaches them", (t) => {
  const { run } = workspace(t, {
    "src/k.c":
      '#include <stdio.h>\n#include "near.h"\nvoid f(double *A) { for (int i = 0; i < N; i++) A[i] = A[i - D]; }',
    "src/near.h": "#include <far.h>\n",
    "my include/far.h": "#define N 100\n#ifdef WIDE\n#define D WIDE\n#else\n#error no width\n#endif\n",
  });
  const { stdout } = run(["analyze", "src/k.c", "-I", "my include", "-DWIDE=7", "--json"]);
  assert.deepEqual(JSON.parse(stdout).regions[0].dependences[0].distance, [7]);
  assert.match(
    run(["analyze", "src/k.c", "-I", "my include"]).stderr,
    /far\.h:5:\d+: .*\n +5 \| #error no width/,
  );
});

test("--function and --region choose where the steps apply", (t) => {
  const { run } = workspace(t, { "k.c": kernel + copy });
  const status = (...flags) => run(["codegen", "k.c", "-t", "reverse i", ...flags]).status;
  assert.deepEqual([status(), status("--region", "2"), status("--function", "copy")], [3, 0, 0]);
});

test("--assume and --pure make steps legal", (t) => {
  const { run } = workspace(t, {
    "k.c": "void f(int n, int d, double *A) { for (int i = 0; i < n; i++) A[i] = A[i + d]; }",
    "g.c": "double g(int);\nvoid f(int n, double *A) { for (int i = 0; i < n; i++) A[i] = g(i); }",
  });
  const status = (...args) => run(["codegen", "-t", "reverse i", ...args]).status;
  assert.deepEqual([status("k.c"), status("k.c", "--assume", "d >= n")], [3, 0]);
  assert.deepEqual([status("g.c"), status("g.c", "--pure", "h,g")], [3, 0]);
});

test("--emit, --fallback and --assume-no-alias shape the code", (t) => {
  const { run } = workspace(t, { "k.c": copy });
  const code = (...flags) => run(["codegen", "k.c", "-t", "reverse i", "-t", "parallel i", ...flags]).stdout;
  const original = "for (int i = 0; i < n; i++) A[i] = B[i];";
  assert.ok(code().includes(original));
  assert.ok(!code("--assume-no-alias").includes(original));
  assert.match(code("--fallback", "trap"), /trap|abort/);
  assert.doesNotMatch(code(), /#pragma omp/);
  assert.match(code("--emit", "openmp"), /#pragma omp parallel for/);
});
