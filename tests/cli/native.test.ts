// `run` and `tune` with the user's own C compiler.
import assert from "node:assert/strict";
import { test } from "node:test";
import { kernel, workspace } from "./polyplay.js";

const scaled = `#include "size.h"
double elsewhere(void);
static const double taps[2] = {0.25, 0.75};
static double G[N][N];
double *shifts;
static double scale(int n, int unused, float *A) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < N; j++) G[j][i] = G[j][i] * taps[j % 2] + A[i] + shifts[j];
  return G[1][2];
}
int main(void) { return elsewhere(); }
`;

const sum = `double sum(int n, double *A) {
  double s = 0;
  for (int i = 0; i < n; i++) s += A[i];
  return s;
}
`;

function resultOf(t, files: Record<string, string>, ...args: string[]) {
  const env = { ...process.env, OMP_NUM_THREADS: "2" };
  const { status, stdout } = workspace(t, files).run([...args, "--json"], { env });
  const result = JSON.parse(stdout);
  assert.equal(result.status, status);
  return result;
}

test("a static function with globals, headers and macros is compiled, compared and timed", (t) => {
  const files = { "src/k.c": scaled, "src/size.h": "#define N SIZE\n" };
  const steps = "interchange i j; tile j size=B; parallel tj";
  const flags = ["-D", "SIZE=64", "-p", "n=50,B=8", "--cflags", "-O2 -fopenmp", "--repeats", "2"];
  const { status, comparison, samples, cache, diagnostics } = resultOf(
    t,
    files,
    "run",
    "src/k.c",
    "-t",
    steps,
    ...flags,
  );
  assert.deepEqual([status, comparison, cache], [0, "same", undefined], JSON.stringify(diagnostics));
  assert.deepEqual([samples.before.length, samples.after.length], [2, 2]);
});

test("threads really run: a reduction rounds differently only with OpenMP", (t) => {
  const comparison = (cflags: string) =>
    resultOf(
      t,
      { "k.c": sum },
      "run",
      "k.c",
      "-t",
      "parallel i reduce=s",
      "--repeats",
      "0",
      "--cflags",
      cflags,
    ).comparison;
  assert.deepEqual([comparison("-O1"), comparison("-O1 -fopenmp")], ["same", "rounding"]);
});

test("a false promise shows as a wrong result", (t) => {
  const source =
    "int calls;\nint next(int);\nvoid f(int n, int *A) { for (int i = 0; i < n; i++) A[i] = next(i); }";
  const files = { "k.c": source, "next.c": "int next(int i) { static int calls; return calls++; }" };
  const flags = ["-t", "reverse i", "--pure", "next", "-p", "n=9", "--cflags", "next.c"];
  const { status, difference, seconds } = resultOf(t, files, "run", "k.c", ...flags);
  assert.deepEqual(
    [status, difference, seconds],
    [4, { element: "A[0]", before: "0", after: "8", count: 8 }, undefined],
  );
});

test("tune times scripts, and checks its winner", (t) => {
  const columns = `void f(int n, double A[n][n]) {
  for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) A[i][j] += 1;
}`;
  const result = resultOf(
    t,
    { "k.c": columns },
    "tune",
    "k.c",
    "--cc",
    "cc",
    "--budget",
    "3",
    "--repeats",
    "1",
  );
  assert.deepEqual([result.status, result.objective], [0, "time"]);
  assert.equal(result.comparison, result.script === "" ? undefined : "same");
  assert.ok(result.trials[0].cost > 0);
});

const failures: [number, string, string[], RegExp][] = [
  [1, kernel, ["--cc", "no-such-compiler"], /`no-such-compiler` cannot be started/],
  [1, kernel, ["--cflags", "-fno-such-flag"], /The C compiler stopped.*no-such-flag/s],
  [1, "for (i = 0; i < n; i++) A[i] = 0;", ["--cc", "cc"], /in no function/],
  [
    1,
    "void abort(void);\nvoid f(int *A) { for (int i = 0; i < 9; i++) A[i] = 0; abort(); }",
    ["--cc", "cc"],
    /SIGABRT/,
  ],
  [2, kernel, ["--cc", "cc", "--cache", "toy"], /cannot be used with/],
  [3, kernel, ["--cc", "no-such-compiler", "-t", "interchange i j"], /skew/],
];
for (const [status, source, args, message] of failures) {
  test(`run ${args.join(" ")} exits ${status}: ${message.source}`, (t) => {
    const result = workspace(t, { "k.c": source }).run(["run", "k.c", ...args]);
    assert.equal(result.status, status);
    assert.match(result.stderr, message);
  });
}
