/** Sorts an analysis's diagnostics into those about the program and those about the steps. */

import type { AnalyzeResult, Diagnostic, InputForm } from "../../../wasm_bindings/src/index.ts";
import type { Results } from "./results.ts";

function isAboutSteps({ source, severity, code }: Diagnostic, { status }: AnalyzeResult): boolean {
  return source?.file === "steps" || code === "region-lost" || (severity === "error" && status === 3);
}

export const isAboutOptions = ({ code }: Diagnostic) =>
  ["bad-assumption", "bad-define", "unknown-function"].includes(code);

export function stepDiagnostics(analysis: AnalyzeResult | undefined): Diagnostic[] {
  return analysis?.diagnostics.filter((diagnostic) => isAboutSteps(diagnostic, analysis)) ?? [];
}

/** A blank page is no mistake. */
export function sourceDiagnostics(latest: Results["latest"]): Diagnostic[] {
  if (!latest || latest.input.source.trim() === "") return [];
  return latest.analysis.diagnostics.filter((diagnostic) => !isAboutSteps(diagnostic, latest.analysis));
}

export const tones = { error: "bad", warning: "warn", note: "" };

export const noProgram = "This input gives the model directly, so it has no JSON Program.";

export const isModelOnly = (form: InputForm | undefined) => form === "isl" || form === "jscop";

/** The sentence in something that was thrown. */
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
