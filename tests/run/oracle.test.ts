/** `run` sees each way in which new code can differ from the original, and says when it saw nothing. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { createEngine } from "../../wasm_bindings/src/node.js";

const engine = createEngine();
const run = (source, steps, parameters = { n: 20 }, more = {}) =>
  engine.run({ source, steps, parameters, repeats: 0, ...more });
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const loop = (body) => `for (int i = 0; i < n; i++) ${body}`;
const scop = (body) => `\n#pragma scop\n${body}\n#pragma endscop\n`;
const rowSums = (type, term = "A[i][j]") =>
  `void f(int n, ${type} A[n][n], ${type} y[n]) { ${loop(`for (int j = 0; j < n; j++) y[i] += ${term};`)} }`;

for (const type of ["double", "float"]) {
  test(`the order of a sum of ${type} shows`, async () => {
    const { status, comparison, difference } = await run(rowSums(type), "reverse j");
    assert.deepEqual([status, comparison, difference.element[0]], [3, "different", "y"]);
  });
}

const halving = (target) => loop(`${target} = ${target} / 2 + A[i];`);
const leavers = {
  "a return value": [
    `double f(int n, double A[n]) { double s = 0; ${halving("s")} return s; }`,
    "the return value",
  ],
  "one after the pragmas": [
    `int f(int n, double A[n]) { double s = 0; ${scop(halving("s"))} return 1e6 * s; }`,
    "the return value",
  ],
  "a returned pointer": [
    `double *f(int n, double A[n]) { int k = 0; ${loop("k = A[i] > 0 ? i : k;")} return A + k; }`,
    "the return value",
  ],
  "a scalar behind a pointer": [`void f(int n, double A[n], double *s) { ${halving("*s")} }`, "s[0]"],
  "a store after the pragmas": [
    `void f(int n, double A[n], double *out) { ${scop(`double s = 0; ${halving("s")}`)} *out = s; }`,
    "out[0]",
  ],
  "a global": [`double g; void f(int n, double A[n]) { ${halving("g")} }`, "g"],
  "a static": [`void f(int n, double A[n]) { static double s; ${halving("s")} }`, "s"],
  "a callee's static that is named like a parameter": [
    `void note(double x) { static double n; n = n / 2 + x; } void f(int n, double A[n]) { ${loop("note(A[i]);")} }`,
    "n",
  ],
  "a local that later code prints": [
    `void show(double); void f(int n, double A[n]) { ${scop(`double s = 0; ${halving("s")}`)} show(s); }`,
    "s",
  ],
};
for (const [name, [source, element]] of Object.entries(leavers)) {
  test(`${name} is compared`, async () => {
    assert.equal((await run(source, "reverse i")).difference?.element, element);
    const legal = await run(source, "tile i size=3");
    assert.deepEqual([legal.status, legal.comparison], [0, "same"]);
    assert.equal(codes(legal).includes("region-only"), source.includes("show"));
  });
}

test("all between the pragmas runs, whatever directives either file has there", async () => {
  const twice = `void show(void); void f(int n, double A[n], double B[n]) { ${scop(`${loop("A[i] += B[i];")}\n#pragma omp flush\n${loop("B[i] *= A[i];")}`)} show(); }`;
  const { comparison, cache } = await run(twice, "tile i size=3; parallel ti", { n: 10 });
  assert.deepEqual([comparison, cache.before.accesses, cache.after.accesses], ["same", 60, 60]);
  const unrolled = "void f(double A[3]) { for (int i = 0; i < 3; i++) A[i] += i; }";
  assert.equal((await run(unrolled, "unroll i", {})).comparison, "same");
});

test("a run in which no instance runs says so", async () => {
  const source = "void f(int n, double A[]) { A[0] = 0; for (int i = 5; i < n; i++) A[i] = i; }";
  const result = await run(source, "reverse i", { n: 5 });
  assert.deepEqual([result.status, result.comparison, codes(result)], [0, "untested", ["no-instance"]]);
  assert.equal((await run(source, "reverse i", { n: 6 })).comparison, "same");
  assert.equal((await run(loop("A[i][i][i] += 1;"), "reverse i", { n: 0 })).comparison, "untested");
});

test("a run in which the fallback runs says so", async () => {
  const rows = `void f(int n, int m, double *A) { ${loop("for (int j = 0; j < 8; j++) A[i * m + j] += i;")} }`;
  const overlapping = `void f(int n, double A[n + 1]) { double *p = A + 1; ${scop(loop("p[i] = A[i] * 2;"))} }`;
  for (const [source, steps, parameters] of [
    [rows, "interchange i j", { n: 6, m: 5 }],
    [rows, "tile i size=T", { n: 6, m: 9, T: 0 }],
    [overlapping, "reverse i", { n: 6 }],
  ]) {
    const result = await run(source, steps, parameters);
    assert.deepEqual(
      [result.status, result.comparison, codes(result)],
      [0, "untested", ["fallback-runs"]],
      steps,
    );
  }
  assert.equal((await run(rows, "interchange i j", { n: 6, m: 9 })).comparison, "same");
});

const withArrays = (body) =>
  `double g; int f(int n, double A[n], double B[n], int K[n], double M[n][n]) { ${body} }`;
for (const mark of ["parallel", "vectorize"]) {
  test(`an illegal ${mark} loop shows`, async () => {
    const shifted = await run(
      withArrays("for (int i = 1; i < n; i++) A[i] = A[i - 1] + 1; return 0;"),
      `${mark} i`,
    );
    assert.deepEqual([shifted.status, shifted.same, shifted.difference.element], [3, false, "A[2]"]);
    // These give the same result in any order, but not on two threads.
    for (const [body, element] of [
      [`int s = 0; ${loop("s += K[i];")} return s;`, "s"],
      [`${loop("K[0] += i;")} return 0;`, "K[0]"],
      [`${loop("g += K[i];")} return 0;`, "g"],
    ]) {
      const { status, comparison, race, difference } = await run(withArrays(body), `${mark} i`);
      assert.deepEqual([status, comparison, race?.element, difference], [3, "different", element, undefined]);
    }
  });
}

const nest = (body) => loop(`for (int j = 0; j < n; j++) ${body}`);
const legalLoops = {
  "a private scalar": [`double t; ${loop("{ t = A[i]; B[i] = t * t; }")}`, "parallel i"],
  "a private array": [
    loop("{ double t[2]; t[0] = A[i]; t[1] = B[i]; A[i] = t[1]; B[i] = t[0]; }"),
    "parallel i",
  ],
  "counters that are declared outside": [
    "int i, j; for (i = n - 1; i > 0; i -= 3) for (j = 0; j < n; j++) M[i][j] += A[j];",
    "parallel i; vectorize j",
  ],
  "a scalar that inner lanes share": [
    loop("{ double t = A[i]; for (int j = 0; j < n; j++) M[i][j] *= t; }"),
    "parallel i; vectorize j",
  ],
  "tiles of a run-time size": [nest("M[i][j] += A[i];"), "tile i j size=T,3; parallel ti"],
  "coalesced loops": [nest("M[i][j] += A[i];"), "coalesce i j as=k; parallel k"],
  "an inner loop": [
    "for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) M[i][j] += M[i - 1][j - 1];",
    "parallel j",
  ],
  "an integer reduction": [`int s = 0; ${loop("s += K[i];")} K[0] = s;`, "parallel i reduce=s"],
  "atomic updates": [nest("K[j] += i;"), "parallel i reduce=K"],
  "critical updates": [nest("K[j] = K[j] < i ? i : K[j];"), "parallel i reduce=K"],
};
for (const [name, [body, steps]] of Object.entries(legalLoops)) {
  test(`a parallel loop with ${name} runs backward to the same result`, async () => {
    const result = await run(withArrays(`${body} return 0;`), steps);
    assert.deepEqual(
      [result.status, result.comparison, result.reordered],
      [0, "same", true],
      JSON.stringify(result.diagnostics),
    );
  });
}

test("the author's own parallel loops raise no false alarm", async () => {
  const sum = `\n#pragma omp parallel for private(t) reduction(+:s)\n${loop("{ t = A[i]; s += t * t; }")}`;
  const source = withArrays(`double s = 0, t; ${sum} B[0] = s; return 0;`);
  for (const steps of ["", "auto", "tile i size=4"]) {
    const { status, race, diagnostics } = await run(source, steps);
    assert.deepEqual([status, race], [0, undefined], JSON.stringify(diagnostics));
  }
  const around = `\n#pragma omp parallel for lastprivate(s)\n${loop(`{ s = A[i]; ${scop("for (int j = 0; j < n; j++) M[i][j] += s;")} }`)}`;
  const inside = await run(withArrays(`double s = 0; ${around} B[0] = s; return 0;`), "reverse j");
  assert.deepEqual([inside.status, inside.comparison], [0, "same"], JSON.stringify(inside.diagnostics));
});

test("rounding under reduce= is reported as such", async () => {
  const magnified = `double f(int n, double A[n]) {
    double s = 0; ${loop("s += A[i] / 3;")} s -= floor(s);
    for (int t = 0; t < 200; t++) s = 4 * s * (1 - s);
    return s; }`;
  for (const [source, steps] of [
    [rowSums("double"), "parallel j reduce=y"],
    [rowSums("float"), "vectorize j reduce=y"],
    [rowSums("float", "A[i][j] / 3"), "interchange i j; parallel j reduce=y"],
    [`#include <math.h>\n${magnified}`, "parallel i reduce=s"],
  ]) {
    const { status, same, comparison, race } = await run(source, steps, { n: 200 });
    assert.deepEqual([status, same, comparison, race], [0, false, "rounding", undefined], steps);
  }
});

// A false `--pure` stands in for a fault in the judgement.
const counting = `static double next(void) { static double count; return count += 1; }
  void f(int n, double A[n][n], double y[n]) { ${nest("A[j][i] = next();")} }`;
const vouched = { pure: ["next"] };

test("legal steps that change the result are a fault", async () => {
  for (const steps of ["interchange i j", "parallel i"]) {
    const result = await run(counting, steps, { n: 4 }, vouched);
    assert.deepEqual([result.status, result.same, codes(result)[0]], [4, false, "wrong-result"]);
    assert.match(result.diagnostics[0].message, /fault in polyplay/);
  }
  const summing = counting.replace("A[j][i] = next();", "y[i] += A[i][j] + 1e-9 * next();");
  assert.equal((await run(summing, "parallel j reduce=y", { n: 4 }, vouched)).status, 4);
});

test("values that break an assumption are the user's mistake", async () => {
  const source = `void f(int n, int m, double A[64]) { ${loop("A[i + m] += A[i];")} }`;
  const result = await run(source, "reverse i", { n: 8, m: 1 }, { assume: ["m >= n"] });
  assert.deepEqual([result.status, codes(result)[0]], [2, "bad-assumption"]);
});

test("tuning checks its winner", async () => {
  const request = { parameters: { n: 32 }, cache: [{ bytes: 512, line: 64, ways: 0 }], budget: 600 };
  const sound = await engine.tune({ ...request, source: counting.replace("= next()", "= i") });
  assert.deepEqual([sound.status, sound.comparison], [0, "same"]);
  const wrong = await engine.tune({ ...request, source: counting, ...vouched });
  assert.deepEqual([wrong.status, wrong.script, codes(wrong)[0]], [4, undefined, "wrong-result"]);
});

test("the command line words each outcome", () => {
  const cli = fileURLToPath(new URL("../../dist/node/cli.js", import.meta.url));
  const polyplay = (input, ...args) => {
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      [cli, "run", "-", "--repeats", "0", ...args],
      {
        input,
        encoding: "utf8",
      },
    );
    return `${status} ${stdout}${stderr}`;
  };
  const sums = rowSums("double");
  assert.match(polyplay(sums, "-p", "n=50", "-t", "parallel j reduce=y"), /^0 .*\nOnly rounding differs/);
  assert.match(
    polyplay(sums, "-p", "n=50", "-t", "parallel j"),
    /^3 .*\nIterations of loop j race on y\[0\]/,
  );
  assert.match(
    polyplay(sums, "-p", "n=0", "-t", "reverse i"),
    /^0 .*\nThe new loops did not run[\s\S]*No statement/,
  );
  assert.match(
    polyplay(counting, "-p", "n=4", "--pure", "next", "-t", "reverse i"),
    /^4 [\s\S]*fault in polyplay/,
  );
});
