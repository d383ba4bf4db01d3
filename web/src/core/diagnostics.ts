/** Sorts an analysis's diagnostics into those about the program and those about the steps. */

import type { AnalyzeResult, Diagnostic } from "../../../wasm_bindings/src/protocol.ts";

function isAboutSteps({ source, severity }: Diagnostic, { status }: AnalyzeResult): boolean {
  if (source?.file === "steps") return true;
  return severity === "error" && (status === 3 || (status === 2 && !source));
}

export function stepDiagnostics(analysis: AnalyzeResult | undefined): Diagnostic[] {
  return analysis?.diagnostics.filter((diagnostic) => isAboutSteps(diagnostic, analysis)) ?? [];
}

export function sourceDiagnostics(analysis: AnalyzeResult | undefined): Diagnostic[] {
  return analysis?.diagnostics.filter((diagnostic) => !isAboutSteps(diagnostic, analysis)) ?? [];
}

export const tones = { error: "bad", warning: "warn", note: "" };
