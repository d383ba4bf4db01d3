/** C++ kernels for the comparison harness, and the checks that the tests of C++ share. */

import assert from "node:assert/strict";
import { createEngine } from "../../wasm_bindings/src/node.js";
import { type Build, type Comparison, compareAll, withoutBypass } from "./harness.js";

const headers = [
  "algorithm",
  "array",
  "cassert",
  "cmath",
  "cstring",
  "limits",
  "memory",
  "span",
  "string",
  "vector",
];

export const cppPrelude = `${headers.map((name) => `#include <${name}>\n`).join("")}extern "C" double tick(int, int, int);\n`;

export const cppBuilds: Build[] = [
  ["gcc", "-fopenmp"],
  ["clang-19", "-fopenmp"],
];

/** A kernel keeps to this: what it declares at file scope is `run`, `lib`, or a word with one capital first. */
export function asComparison(before: string, after: string): Comparison {
  return { before, after, isCpp: true, names: [...new Set(before.match(/\b([A-Z][a-z]\w*|run|lib)\b/g))] };
}

export interface CppCase {
  /** Defines `run`, whose loops are transformed. */
  code: string;
  /** The body of `kernel(int n, double *A, double *B)`. `a` and `b` are vectors of 400 elements, kept in A and B. */
  call: string;
  /** Each script must be accepted. */
  scripts?: string[];
  /** The guard may fail for some calls. Otherwise the fallback is a trap. */
  fallsBack?: boolean;
  /** Scripts that must be refused, with the message that says why. */
  refused?: Record<string, RegExp>;
  contains?: RegExp;
  /** Why `run` has no data for it. Otherwise a run must find each script to keep the results. */
  cannotRun?: RegExp;
}

function sourceOf({ code, call }: CppCase): string {
  return `${cppPrelude}${code}
extern "C" void kernel(int n, double *A, double *B) {
  std::vector<double> a(A, A + 400), b(B, B + 400);
  ${call}
  std::copy(a.begin(), a.end(), A + 1000);
  std::copy(b.begin(), b.end(), B + 1000);
}
`;
}

export async function checkCppCases(cases: Record<string, CppCase>) {
  const engine = createEngine();
  const faults: string[] = [];
  const trials: (Comparison & { title: string })[] = [];
  for (const [name, one] of Object.entries(cases)) {
    const source = sourceOf(one);
    const input = { source, name: "kernel.cpp", function: "run", pure: ["tick"] };
    const rewrite = (steps: string) =>
      withoutBypass(
        {
          ...input,
          emit: "openmp",
          fallback: one.fallsBack ? "original" : "trap",
          steps,
        },
        engine,
      );
    for (const steps of one.scripts ?? []) {
      const title = `${name}, "${steps}"`;
      const { status, code, diagnostics } = await rewrite(steps);
      if (status !== 0 || !code) faults.push(`${title}: ${JSON.stringify(diagnostics)}`);
      else if (steps === one.scripts?.[0] && one.contains && !one.contains.test(code))
        faults.push(`${title} lacks ${one.contains}:\n${code}`);
      else trials.push({ title, ...asComparison(source, code), values: { n: [2, 5, 13] } });
      const run = await engine.run({ ...input, steps, repeats: 0 });
      const said = JSON.stringify([run.comparison, run.parameters, run.diagnostics]);
      if (one.cannotRun ? !one.cannotRun.test(said) : run.comparison !== "same")
        faults.push(`${title}, run: ${said}`);
    }
    if (one.scripts) {
      const { program, diagnostics } = await engine.program(input);
      const reread = program ? await engine.analyze({ source: program }) : undefined;
      if (reread ? reread.status !== 0 : !diagnostics.some(({ code }) => code === "not-in-json"))
        faults.push(`${name}, as JSON: ${JSON.stringify(reread?.diagnostics ?? diagnostics)}\n${program}`);
    }
    for (const [steps, reason] of Object.entries(one.refused ?? {})) {
      const { status, diagnostics, code } = await rewrite(steps);
      const said = diagnostics.map(({ message }) => message).join("\n");
      if (status === 0 || !reason.test(said))
        faults.push(`${name}, "${steps}" gives ${status}: ${said}\n${code ?? ""}`);
    }
  }
  for (const [k, fault] of (trials.length > 0 ? compareAll(trials, cppBuilds) : []).entries())
    if (fault) faults.push(`${trials[k].title}: ${fault}\n${trials[k].after}`);
  assert.ok(faults.length === 0, faults.join("\n\n"));
}
