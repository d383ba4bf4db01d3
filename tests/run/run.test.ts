/** `run` and `tune`, through the API and the command line. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { createEngine, isCancelled } from "../../wasm_bindings/src/node.js";

const engine = createEngine();
const kernel = (body) => `void kernel(int n, double A[n][n], double B[n][n]) { ${body} }`;
const nest = (statement, from = 0) =>
  kernel(`for (int i = ${from}; i < n; i++)\nfor (int j = 0; j < n - ${from}; j++) ${statement}`);
const transpose = nest("B[i][j] = A[j][i];");
const small = { parameters: { n: 32 }, cache: [{ bytes: 1536, line: 64, ways: 0 }] };

test("tiles cut a transposition's misses to one a line", async () => {
  const result = await engine.run({
    source: transpose,
    steps: "tile i j size=8,8",
    ...small,
    reuse: true,
    repeats: 3,
  });
  assert.equal(result.same, true);
  // A column of A is 32 lines, and the cache holds 24: each read misses. A line of B takes 8 writes.
  assert.deepEqual(result.cache.before.arrays, [
    { name: "A", accesses: 1024, misses: [1024] },
    { name: "B", accesses: 1024, misses: [128] },
  ]);
  assert.equal(result.cache.after.misses, 256);
  assert.equal(result.cache.after.reuse.firstUses, 256);
  assert.equal(result.samples.after.length, 3);
});

test("a compound assignment reads its target first, and scalars cost nothing", async () => {
  const source = nest("{ double x = 2; A[i][j] += x * B[i][j]; }");
  const { cache } = await engine.run({
    source,
    parameters: { n: 8 },
    cache: [{ bytes: 64, line: 64, ways: 1 }],
    repeats: 0,
  });
  // A, B, A in a cache of one line: only the first read of A can hit, and not at the start of a row.
  assert.deepEqual([cache.before.accesses, cache.before.misses], [192, 128 + 8]);
});

test("the constants of C's headers and of C++ have their values", async () => {
  // Under the illegal step, B[0] gets the value that A[1] is given.
  const shifted = (value) => `for (int i = 0; i < n; i++) { A[i] = ${value}; B[i] = A[i + 1]; }`;
  const sources = {
    [Math.PI / 2]: `#include <math.h>\nvoid f(int n, double *A, double *B) { ${shifted("M_PI_2")} }`,
    [2 ** -23]: `#include <float.h>\nvoid f(int n, double *A, double *B) { ${shifted("FLT_EPSILON")} }`,
    [-Number.MAX_VALUE]: `#include <limits>\nvoid f(int n, double *A, double *B) { ${shifted("std::numeric_limits<double>::lowest()")} }`,
    0.125: `namespace k { constexpr double half = 0.5, dt = half / 4; }\nvoid f(int n, double *A, double *B) { ${shifted("k::dt")} }`,
  };
  for (const [value, source] of Object.entries(sources)) {
    const { difference } = await engine.run({
      source,
      steps: "distribute i",
      parameters: { n: 2 },
      repeats: 0,
    });
    assert.deepEqual([difference?.element, difference?.after], ["B[0]", value], source);
  }
});

test("an illegal script runs, and shows the first element that differs", async () => {
  const source = nest("A[i][j] = A[i - 1][j + 1];", 1);
  const result = await engine.run({ source, steps: "interchange i j", parameters: { n: 3 }, repeats: 0 });
  assert.deepEqual(
    [result.status, result.same, result.difference.element, result.difference.count],
    [3, false, "A[2][0]", 1],
  );
});

test("a bare nest's arrays get the sizes that it needs", async () => {
  const source = "for (i = 0; i < n; i++) for (j = 0; j < m; j++) A[i - 1][j + 2] += x[i * m + j];";
  const result = await engine.run({
    source,
    steps: "tile i j size=T,3",
    parameters: { n: 9, m: 5, T: 2 },
    repeats: 0,
  });
  assert.deepEqual([result.same, result.cache.after.accesses], [true, 135]);
});

test("what cannot be run gets a message, and the engine goes on", async () => {
  const failure = async (source, parameters = { n: 4 }) => {
    const { status, diagnostics } = await engine.run({ source, parameters, pure: ["f"] });
    return [status, diagnostics[0].message, diagnostics[0].source?.line];
  };
  assert.deepEqual(await failure(nest("B[i + 1][j] = 0;")), [
    1,
    "`B[i + 1][j]` is `B[4][0]` here, outside `B[4][4]`.",
    2,
  ]);
  assert.deepEqual(await failure(`double f(int);${nest("B[i][j] = f(i);")}`), [
    1,
    "`f` cannot be run: it is not defined in this file.",
    2,
  ]);
  assert.match((await failure(transpose, { n: 20_000 })).join(), /^4,.*limit of 1024 MiB/);
  assert.match((await failure(transpose, { N: 4 })).join(), /^2,`N` is not a parameter/);
  assert.match((await failure(nest("B[i][j] = 1 / (i - j);"))).join(), /^1,.*zero/);
  assert.equal((await engine.run({ source: transpose, ...small, repeats: 0 })).same, true);
});

test("a long run tells its progress and can be stopped", async () => {
  const source = kernel("for (int t = 0; t < 2000000000; t++) for (int i = 0; i < n; i++) A[0][i] += 1;");
  const stages = [];
  const onProgress = ({ stage }) => {
    stages.push(stage);
    engine.stop();
  };
  await assert.rejects(engine.run({ source, parameters: { n: 100 } }, { onProgress }), isCancelled);
  assert.deepEqual(stages, ["simulating"]);
});

test("the plot's misses add up to those of a run", async () => {
  const request = { source: transpose, steps: "tile i j size=4,8", ...small };
  const { plot } = await engine.plot(request);
  const { cache } = await engine.run({ ...request, repeats: 0 });
  for (const order of ["before", "after"])
    assert.equal(
      plot[order].misses.reduce((a, b) => a + b),
      cache[order].misses,
    );
});

test("tuning reaches the least possible misses, with a script that keeps the result", async () => {
  const result = await engine.tune({ source: transpose, ...small, budget: 600 });
  assert.deepEqual([result.cost, result.complete], [{ before: 1152, after: 256 }, true]);
  const { same, cache } = await engine.run({ source: transpose, steps: result.script, ...small, repeats: 0 });
  assert.deepEqual([same, cache.after.misses], [true, 256]);
});

test("tuning leaves alone what it cannot improve", async () => {
  assert.equal((await engine.tune({ source: nest("A[i][j] = 0;"), ...small, budget: 600 })).script, "");
});

test("the command line runs and tunes", () => {
  const cli = fileURLToPath(new URL("../../dist/node/cli.js", import.meta.url));
  const polyplay = (...args) =>
    spawnSync(process.execPath, [cli, ...args, "-", "-p", "n=32", "--cache", "1536,64,0"], {
      input: transpose,
      encoding: "utf8",
    });
  const { same, cache, seconds } = JSON.parse(polyplay("run", "-t", "tile i j size=8,8", "--json").stdout);
  assert.deepEqual(
    [same, cache.before.accesses, cache.before.misses, cache.after.misses],
    [true, 2048, 1152, 256],
  );
  assert.ok(seconds.before > 0 && seconds.after > 0);
  assert.match(
    polyplay("run", "--reuse").stdout,
    /same, bit for bit[\s\S]*L1 misses +1,152[\s\S]*first use +256/,
  );
  assert.match(
    polyplay("tune", "--budget", "0", "--by", "time").stdout,
    /Tried 1 scripts? before the budget ran out/,
  );
  assert.equal(polyplay("run", "--cache", "1000,64,2").status, 2);
});

for (const steps of [
  "auto",
  "tile j size=8; interchange i tj; vectorize j width=4; pack B at=tj; bypass work=99999",
]) {
  test(`a product under \`${steps}\` runs its new loops, and is simulated`, async () => {
    const source = `void kernel(int n, float A[n][n], float B[n][n], float C[n][n]) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
          float sum = 0;
          for (int k = 0; k < n; k++) sum += A[i][k] * B[j][k];
          C[i][j] = sum;
        }
    }`;
    const result = await engine.run({ source, steps, parameters: { n: 21 }, repeats: 1 });
    assert.equal(result.same, true, JSON.stringify(result.diagnostics));
    assert.ok(result.cache.after.arrays.find(({ name }) => name === "B").accesses < 21 ** 3 / 2);
  });
}

test("the search tries other sizes for auto's blocks", async () => {
  const source = nest("for (int k = 0; k < n; k++) B[i][j] += A[i][k] * A[k][j];");
  const { candidates } = await engine.candidates({ source, parameters: { n: 500 } });
  const sizes = candidates.find(({ script }) => script === "auto").tilings.map(({ sizes }) => String(sizes));
  assert.deepEqual(
    sizes.filter((pair) => ["16,256", "32,512", "64,1024"].includes(pair)),
    ["16,256", "32,512", "64,1024"],
  );
});
