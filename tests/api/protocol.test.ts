/**
 * protocol.ts is the one definition of the engine's results. Real results of every operation are compiled against
 * it as literals, so a field that is missing, undeclared or of another type is an error.
 */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { examples } from "../../examples/gallery.ts";
import { createEngine } from "../../wasm_bindings/src/node.ts";

const engine = createEngine();
const leaning = `void f(int n, double A[n][n], double *B) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 1; j++) S: A[i][j] = A[i - 1][j + 1] + A[i][j - 1] + B[j];
}`;
const exercise = { source: leaning, kind: "steps", solution: "", goals: [{ goal: "order" }] };
const small = { parameters: { n: 12 }, repeats: 1, reuse: true };

/** Requests that succeed, that are refused and that fail, so that most optional fields occur. */
const requests = [
  ...["", "interchange i j", "auto", "tile q", "skew j by=i; tile i j size=T,2; peel i first=1"].flatMap(
    (steps) =>
      ["analyze", "codegen", "plot", "suggestions", "blocks", "memory"].map((op) => [
        op,
        { source: leaning, steps, memoryBased: true, cache: [{ bytes: 256, line: 32, ways: 0 }] },
      ]),
  ),
  ...["read", "program", "flowGraph", "candidates"].flatMap((op) =>
    [leaning, '#include "a.h"\nfor (;'].map((source) => [op, { source, parameters: { n: 8 } }]),
  ),
  ["analyze", { source: leaning, counts: true, explain: true, parameters: { n: 8 } }],
  ["codegen", { source: leaning, explain: true, steps: "auto" }],
  ...["plot", "memory"].map((op) => [
    op,
    { source: "for (i = 0; i < n; i++) { t = A[i]; B[i] = t; }", steps: "expand t" },
  ]),
  ["offers", { source: leaning, loop: 0 }],
  ["offers", { source: leaning, loop: 99 }],
  ["steps", {}],
  ["outline", { steps: "# why\n# reverse i\ntile i ", complete: true }],
  ["describe", { objects: ["{ S[i] -> A[2i] : 0 <= i < 9 }", "{ [i] : i mod 2 = 0 }"] }],
  ["describe", { objects: ["{"] }],
  ["compare", { attempt: "{ [1] }", expected: "{ [2] }" }],
  ["compare", { attempt: "{ [i] : i == 1 }", expected: "{ [2] }" }],
  ["grade", { ...exercise, attempt: "reverse q" }],
  ["checkExercise", exercise],
  ["run", { source: leaning, steps: "interchange i j", ...small }],
  ["run", { source: leaning, steps: "parallel j", ...small }],
  ["harness", { source: leaning, steps: "interchange i j", ...small }],
  ["measure", { source: leaning, objective: "misses", ...small }],
  ...examples
    .filter(({ file }) => !file.endsWith(".c") && !file.endsWith(".ll"))
    .map(({ file, steps }) => [
      "analyze",
      { source: readFileSync(new URL(`../../examples/gallery/${file}`, import.meta.url), "utf8"), steps },
    ]),
];

function errorsIn(text) {
  const file = fileURLToPath(new URL("results.ts", import.meta.url));
  const options = { strict: true, noEmit: true, types: [], lib: ["lib.es2022.d.ts"], skipLibCheck: true };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (name) => (name === file ? text : readFile(name));
  return ts
    .getPreEmitDiagnostics(ts.createProgram([file], options, host))
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n").slice(-600));
}

test("every operation's results have exactly the fields and the types that the protocol declares", async () => {
  const lines = ['import type { Operations, TuneResult } from "../../wasm_bindings/src/protocol";'];
  for (const [op, request] of requests) {
    lines.push(`(${JSON.stringify(await engine.request(op, request))}) satisfies Operations["${op}"][1];`);
  }
  lines.push(
    `(${JSON.stringify(await engine.tune({ source: leaning, budget: 1, ...small }))}) satisfies TuneResult;`,
  );
  const asked = Object.fromEntries(requests.map(([op]) => [op, true]));
  lines.push(`(${JSON.stringify(asked)}) satisfies Record<keyof Operations, true>;`);
  // The compiler itself fails the test if it lets an undeclared field through.
  lines.push(
    "// @ts-expect-error",
    '({ version: 1, status: 0, diagnostics: [], more: 1 }) satisfies Operations["read"][1];',
  );
  assert.deepEqual([...new Set(errorsIn(lines.join("\n")))], []);
});

test("the last note of a refusal names its first repair, and no other note names one", async () => {
  const [{ notes, repairs }] = (await engine.analyze({ source: leaning, steps: "interchange i j" }))
    .diagnostics;
  assert.deepEqual(
    notes.filter((note) => note.includes(repairs[0])),
    notes.slice(-1),
  );
});
