/** The command `steps`: the engine's table of steps, as text or as JSON. */

import type { Command } from "commander";
import { createEngine } from "../node.js";
import type { StepDescription, StepOption } from "../protocol.js";
import { formatDiagnostic } from "./diagnostics.js";
import { table } from "./report.js";

function optionRow({ key, type, meaning, required, list, choices }: StepOption): string[] {
  const value = choices?.join("|") ?? type.toUpperCase();
  return [`${key}=${value}${list ? ",..." : ""}`, required ? `${meaning} (required)` : meaning];
}

function stepText({ verb, summary, example, options }: StepDescription): string {
  const details = table([["for example", example], ...options.map(optionRow)]);
  return `${verb}: ${summary}\n${details.map((line) => `  ${line}\n`).join("")}`;
}

async function listSteps({ json }: { json?: boolean }) {
  const result = await createEngine().steps();
  process.stdout.write(json ? `${JSON.stringify(result, null, 2)}\n` : result.steps.map(stepText).join("\n"));
  process.stderr.write(result.diagnostics.map((diagnostic) => formatDiagnostic(diagnostic)).join(""));
  process.exitCode = result.status;
}

export function addStepsCommand(program: Command): void {
  program
    .command("steps")
    .description("list the steps that a script can take")
    .option("--json", "print the list as JSON")
    .action(listSteps);
}
