/** Declares one test for each case, and compiles them all at once. */

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { createEngine } from "../../wasm_bindings/src/node.js";
import type { CodegenRequest } from "../../wasm_bindings/src/protocol.js";
import { type Build, type Comparison, compareAll, rewrite } from "./harness.js";

export interface Case extends Omit<Comparison, "before" | "after">, CodegenRequest {
  /** The C that `source` stands for, if that is in another form. */
  reference?: string;
  /** Some calls fail the guard. Otherwise the fallback is a trap, which proves that the new code ran. */
  fallsBack?: boolean;
  illegal?: boolean;
  /** The code of the error with which the request must fail. */
  refusal?: string;
  /** The output is the input, byte for byte. */
  unchanged?: boolean;
  contains?: RegExp;
  lacks?: RegExp;
}

export function describeCases(title: string, cases: Record<string, Case>, builds?: Build[]): void {
  describe(title, () => {
    const outputs = new Map<string, string>();
    const faults = new Map<string, string>();
    const requestOf = ({ source, name, steps, emit, defines, assume, function: only }: Case) => ({
      function: only,
      source,
      name,
      steps,
      emit,
      defines,
      assume,
    });

    before(async () => {
      const comparisons = new Map<string, Comparison>();
      for (const [name, item] of Object.entries(cases)) {
        if (item.illegal || item.refusal || item.unchanged) continue;
        try {
          const fallback = item.fallsBack || item.overlaps ? "original" : "trap";
          const after = await rewrite({ ...requestOf(item), fallback });
          outputs.set(name, after);
          comparisons.set(name, { ...item, before: item.reference ?? item.source, after });
        } catch (error) {
          faults.set(name, String(error));
        }
      }
      const answers = compareAll([...comparisons.values()], builds);
      for (const [k, name] of [...comparisons.keys()].entries()) faults.set(name, answers[k] ?? "no answer");
    });

    for (const [name, item] of Object.entries(cases)) {
      test(name, async () => {
        if (item.illegal || item.refusal) {
          const result = await createEngine().codegen({ ...requestOf(item), pure: ["tick"] });
          const error = result.diagnostics.find(({ severity }) => severity === "error");
          if (item.illegal) assert.equal(result.status, 3, JSON.stringify(result));
          if (item.refusal) assert.equal(error?.code, item.refusal, JSON.stringify(result));
          assert.equal(result.code, undefined);
          return;
        }
        if (item.unchanged) return assert.equal(await rewrite(requestOf(item)), item.source);
        const output = outputs.get(name) ?? "";
        assert.ok(faults.get(name) === "", `${faults.get(name)}\n${output}`);
        if (item.contains) assert.match(output, item.contains);
        if (item.lacks) assert.doesNotMatch(output, item.lacks);
      });
    }
  });
}

/** A file with one kernel. */
export function kernel(parameters: string, body: string, preamble = ""): string {
  return `${preamble}\ndouble tick(int, int, int);\nvoid kernel(${parameters}) {${body}\n}\n`;
}
