/** Each formula is checked against plain enumeration: both its `value`, and its text, which is evaluated here. */

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { createEngine } from "../../wasm_bindings/src/node.ts";

const engine = createEngine();

async function regionOf(source, parameters = {}) {
  const { regions, diagnostics } = await engine.analyze({ source, code: false, counts: true, parameters });
  assert.ok(regions[0], JSON.stringify(diagnostics));
  return regions[0];
}

/** Evaluates isl notation without the engine. */
function evaluated(formula, values) {
  const run = (code) => new Function(...Object.keys(values), `return ${code}`)(...Object.values(values));
  const arithmetic = (text) =>
    text
      .replace(/\b(\d+)([a-z])/g, "$1*$2")
      .replaceAll("floor", "Math.floor")
      .replaceAll("^", "**")
      .replace(/^\s*-/, "-1*");
  const chain = (text) => {
    const words = text.split(/(<=|>=|<|>|=)/);
    const test = (k) =>
      `${arithmetic(words[k - 1])} ${words[k] === "=" ? "===" : words[k]} ${arithmetic(words[k + 1])}`;
    return words.flatMap((_, k) => (k % 2 ? test(k) : [])).join(" && ");
  };
  const holds = (condition) =>
    run(
      condition
        .replace(/\(([^()]*)\) mod (\d+)/g, "((($1)%$2+$2)%$2)")
        .split(" or ")
        .map((part) => (/^\(.*\)$/.test(part) && condition.includes(" or ") ? part.slice(1, -1) : part))
        .map((part) => part.split(" and ").map(chain).join(" && "))
        .join(" || "),
    );
  const pieces = /\{ (.*) \}/
    .exec(formula)[1]
    .split("; ")
    .map((piece) => piece.split(" : "));
  const own = pieces.filter(([, condition]) => !condition || holds(condition));
  assert.ok(own.length <= 1, formula);
  return own.length > 0 ? Math.round(run(arithmetic(own[0][0]))) + 0 : 0;
}

/** Runs the loops as JavaScript. Bounds are never negative where they are divided. */
function enumerated(loops, subscript, { n, m }) {
  const code = loops.replaceAll("int ", "let ").replace(/(\w+|\([^()]*\)) \/ (\d+)/g, "Math.trunc($1 / $2)");
  const touched = [];
  new Function("n", "m", "min", "max", "touched", `${code} touched.push(${subscript});`)(
    n,
    m,
    Math.min,
    Math.max,
    touched,
  );
  return [touched.length, new Set(touched).size];
}

async function check(loops, subscript, sizes) {
  const source = `void f(int n, int m, double *A) { ${loops} A[${subscript}] += 2 * 0.5f; }`;
  const names = (await engine.analyze({ source, code: false })).regions[0]?.parameters ?? [];
  for (const [n, m] of sizes) {
    const values = Object.fromEntries(Object.entries({ n, m }).filter(([name]) => names.includes(name)));
    const { statements, arrays, operations } = await regionOf(source, values);
    const [instances, elements] = enumerated(loops, subscript, { n, m });
    if (statements.length === 0) continue;
    for (const [count, expected] of [
      [statements[0].count, instances],
      [arrays[0].footprint, elements],
      [operations, 2 * instances],
    ]) {
      assert.ok(count, source);
      assert.equal(count.value, `${expected}`, `${source} at ${n}, ${m}`);
      assert.equal(evaluated(count.formula, { n, m }), expected, `${count.formula} at ${n}, ${m}`);
    }
  }
}

const sizes = [
  [-1, 3],
  [0, 0],
  [1, 1],
  [2, 5],
  [7, 3],
  [12, 12],
  [35, 20],
];

const nests = {
  "a triangle": ["for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++)", "i + j"],
  strides: ["for (int i = 5; i < n; i += 3) for (int j = i; j < m; j += 2)", "2 * i + j"],
  "a band": ["for (int i = 0; i < n; i++) for (int j = max(0, i - 2); j < min(m, i + 3); j++)", "j"],
  "a floor of a counter": [
    "for (int i = 0; i < n; i++) for (int j = 0; j < i / 3; j++) for (int k = j; k < i / 2; k++)",
    "k",
  ],
  "tiles by hand": [
    "for (int t = 0; t < n; t += 32) for (int i = t; i < min(t + 32, n); i++) for (int j = 0; j < i; j++)",
    "i",
  ],
  "a remainder and a union": [
    "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) if ((i + j) % 3 == 0 || i == j)",
    "3 * i",
  ],
  "counting down": ["for (int i = n; i > 0; i -= 4) for (int j = m; j >= i; j--)", "j - i"],
};

for (const [name, [loops, subscript]] of Object.entries(nests))
  test(`the counts of ${name} are those of enumeration`, () => check(loops, subscript, sizes));

test("so are those of random nests", async () => {
  const loop = (name, outer) =>
    fc
      .tuple(
        fc.constantFrom("0", "1", ...outer, ...outer.map((each) => `${each} / 2`)),
        fc.constantFrom(
          "n",
          "m",
          "min(n, m)",
          "n / 2",
          ...outer.flatMap((each) => [`2 * ${each}`, `min(${each} + 3, m)`, `n - ${each}`]),
        ),
        fc.constantFrom(1, 1, 2, 3),
      )
      .map(([from, to, step]) => `for (int ${name} = ${from}; ${name} < ${to}; ${name} += ${step})`);
  const nest = fc.tuple(loop("i", []), loop("j", ["i"]), fc.constantFrom("i", "j", "i + j", "2 * j - i"));
  await fc.assert(
    fc.asyncProperty(nest, ([outer, inner, subscript]) =>
      check(`${outer} ${inner}`, subscript, [
        [3, 9],
        [14, 6],
      ]),
    ),
    { numRuns: 25, seed: 1, endOnFailure: true },
  );
});

test("a value is exact past 2^53, and needs only the parameters that it depends on", async () => {
  const source = `for (i = 0; i < n; i++) for (j = 0; j <= i; j++) for (k = 0; k <= j; k++) S: x += 1;
    for (i = 0; i < m; i++) T: y[i] = 0;`;
  const [S, T] = (await regionOf(source, { n: 3_000_000 })).statements;
  assert.deepEqual(S.count, {
    formula: "[n, m] -> { 1/6 * n^3 + 1/2 * n^2 + 1/3 * n : n > 0 }",
    cases: [{ value: "(n³ + 3n² + 2n)/6", where: "n > 0" }],
    value: "4500004500001000000",
  });
  assert.equal(T.count.value, undefined);
});

test("what depends on data, or has no bound, is not counted", async () => {
  const chosen = await regionOf("for (i = 0; i < n; i++) A[B[i]] = x[i] > 0 ? x[i] * 2 : 0;");
  assert.deepEqual(
    [
      chosen.operations,
      ...["A", "B"].map(
        (name) => chosen.arrays.find((array) => array.name === name).footprint?.cases[0].value,
      ),
    ],
    [undefined, undefined, "n"],
  );
  const { regions, diagnostics } = await engine.analyze({
    source: "{ S[i] : i >= 0 }",
    code: false,
    counts: true,
  });
  assert.equal(regions[0].statements[0].count, undefined);
  assert.ok(diagnostics.some(({ code }) => code === "not-counted"));
  const misspelt = await engine.analyze({
    source: "for (i = 0; i < n; i++) A[i] = 0;",
    counts: true,
    parameters: { N: 1 },
  });
  assert.equal(misspelt.status, 2);
});
