/** The command `analyze`. */

import type { Command } from "commander";
import type { AnalyzeResult } from "../protocol.js";
import { Refusal } from "./refusal.js";
import { formatReport } from "./report.js";
import { type CommonFlags, emitOption, parameter, runOnEach, withCommonFlags } from "./session.js";
import { formatNestsAndLoops } from "./summary.js";

interface AnalyzeFlags extends CommonFlags {
  emit?: "c" | "openmp";
  memoryBased?: boolean;
  counts?: boolean;
  parameter?: Record<string, number>;
}

/** The numbers of the regions that are shown in full: those that the user has singled out, and refused ones. */
function detailed({ regions }: AnalyzeResult, flags: AnalyzeFlags): number[] {
  const showsAll =
    flags.verbose ||
    flags.memoryBased ||
    flags.counts ||
    flags.function !== undefined ||
    regions.length === 1;
  const isShown = (number: number) =>
    !regions[number - 1].legal || (flags.region === undefined ? showsAll : number === flags.region);
  return regions.map((_, index) => index + 1).filter(isShown);
}

function analyze(files: string[], flags: AnalyzeFlags) {
  const { emit, memoryBased, counts, parameter: parameters } = flags;
  if (parameters && !counts)
    throw new Refusal(2, "usage", "`-p` gives values to the formulas of `--counts`. Add that flag.");
  return runOnEach<AnalyzeResult>(files, flags, {
    ask: (engine, input) =>
      engine.analyze({ ...input, emit, memoryBased, counts, parameters, explain: true }),
    deliver(result, { input }) {
      // Illegal steps are worth a report: it shows which dependences they break.
      if (flags.json || (result.status !== 0 && result.status !== 3)) return;
      const { nests = [], regions } = result;
      const summary = formatNestsAndLoops(nests, regions, input.name ?? "");
      const details = flags.quiet
        ? ""
        : formatReport(regions, detailed(result, flags), flags.verbose === true);
      process.stdout.write([summary, details].filter(Boolean).join("\n"));
    },
    empty: { regions: [] },
  });
}

export function addAnalyzeCommand(program: Command): void {
  const command = program
    .command("analyze")
    .description("say which loops are parallel, and why others are not");
  withCommonFlags(command, "<file...>")
    .option("--memory-based", "list memory-based dependences too")
    .option("--counts", "count instances, operations and elements, as formulas in the parameters")
    .option("-p, --parameter <name=value>", "the value of a parameter, for --counts", parameter)
    .addOption(emitOption())
    .action(analyze);
}
