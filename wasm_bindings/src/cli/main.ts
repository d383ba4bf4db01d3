#!/usr/bin/env node
/** The command line, built to dist/node/cli.js. docs/cli.md describes it. */

import { isUtf8 } from "node:buffer";
import { fileURLToPath } from "node:url";
import { Command, CommanderError, Option } from "commander";
import { version } from "../../../package.json";
import { messageOf } from "../failures.js";
import { dist } from "../node-backend.js";
import type { AnalyzeResult, CodegenResult } from "../protocol.js";
import { printable } from "./diagnostics.js";
import { fileOf } from "./encoding.js";
import { writeOutput } from "./files.js";
import { addMeasuringCommands } from "./measuring.js";
import { causeOf, Refusal } from "./refusal.js";
import { formatReport } from "./report.js";
import { type CommonFlags, once, runOperation, wholeNumber, withCommonFlags } from "./session.js";
import { addStepsCommand } from "./steps.js";

interface AnalyzeFlags extends CommonFlags {
  emit?: "c" | "openmp";
  memoryBased?: boolean;
}

interface CodegenFlags extends CommonFlags {
  emit?: "c" | "openmp";
  fallback?: "original" | "trap";
  output?: string;
}

function analyze(file: string, flags: AnalyzeFlags) {
  const { emit, memoryBased } = flags;
  return runOperation<AnalyzeResult>(file, flags, {
    ask: (engine, input) => engine.analyze({ ...input, emit, memoryBased }),
    deliver({ status, regions }) {
      // Illegal steps are worth a report: it shows which dependences they break.
      if (!flags.json && (status === 0 || status === 3)) process.stdout.write(formatReport(regions));
    },
    empty: { regions: [] },
  });
}

/** JSON holds only Unicode text, so code in another encoding comes with its exact bytes as well. */
function codeForJson(code: Buffer): Pick<CodegenResult, "code" | "codeBase64"> {
  return { code: code.toString(), codeBase64: isUtf8(code) ? undefined : code.toString("base64") };
}

function codegen(file: string, flags: CodegenFlags) {
  const { emit, fallback, output = "-" } = flags;
  return runOperation<CodegenResult>(file, flags, {
    ask: (engine, input) => engine.codegen({ ...input, emit, fallback }),
    async deliver(result, mark) {
      if (result.status !== 0 || result.code === undefined) return;
      const content = fileOf({ bytes: result.code, mark });
      if (output !== "-") await writeOutput(output, content);
      else if (!flags.json) process.stdout.write(content);
      if (flags.json) Object.assign(result, codeForJson(Buffer.from(result.code, "latin1")));
    },
  });
}

async function serve({ port }: { port?: number }) {
  const { url } = await (await import("./server.js")).serve(fileURLToPath(new URL("site", dist)), { port });
  console.log(`polyplay is at ${url}`);
}

const emitOption = () => new Option("--emit <language>", "openmp adds the pragmas").choices(["c", "openmp"]);

const program = new Command("polyplay")
  .description("See, transform and check affine loop nests.")
  .version(version)
  .addHelpText(
    "after",
    "\nExit codes: 0 done, 1 bad input, 2 bad usage or step, 3 illegal steps, 4 a limit or a fault in polyplay.",
  )
  .configureOutput({ outputError: (text, write) => write(printable(`polyplay: ${text}`)) })
  .exitOverride();

withCommonFlags(program.command("analyze").description("print domains, accesses, dependences and loops"))
  .option("--memory-based", "list memory-based dependences too")
  .addOption(emitOption())
  .action(analyze);

withCommonFlags(program.command("codegen").description("print the file with its loop nests transformed"))
  .addOption(emitOption())
  .addOption(
    new Option("--fallback <code>", "what runs when an assumption fails").choices(["original", "trap"]),
  )
  .option("-o, --output <file>", "write here, not to standard output", once(String))
  .action(codegen);

addMeasuringCommands(program);
addStepsCommand(program);

program
  .command("serve")
  .description("serve the playground on 127.0.0.1")
  .option("--port <n>", "0 picks a free port (default: 8080, or a free one)", wholeNumber(0, 65535))
  .action(serve);

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader that has seen enough, such as `head`, is no failure.
  if (error.code === "EPIPE") return;
  console.error(`polyplay: error: The output cannot be written: ${causeOf(error)}.`);
  process.exit(1);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(printable(`polyplay: error: ${messageOf(error)}`));
    process.exitCode = error instanceof Refusal ? error.status : 1;
  }
}
