#!/usr/bin/env node
/** The command line, built to dist/node/cli.js. docs/cli.md describes it. */

import { fileURLToPath } from "node:url";
import { Command, CommanderError } from "commander";
import { version } from "../../../package.json";
import { messageOf } from "../failures.js";
import { dist } from "../node-backend.js";
import { addAnalyzeCommand } from "./analyze.js";
import { addCodegenCommand } from "./codegen.js";
import { printable } from "./diagnostics.js";
import { addMeasuringCommands } from "./measuring.js";
import { causeOf, Refusal } from "./refusal.js";
import { wholeNumber } from "./session.js";
import { addStepsCommand } from "./steps.js";

async function serve({ port }: { port?: number }) {
  const { url } = await (await import("./server.js")).serve(fileURLToPath(new URL("site", dist)), { port });
  console.log(`polyplay is at ${url}`);
}

const program = new Command("polyplay")
  .description("See, transform and check affine loop nests.")
  .version(version)
  .addHelpText(
    "after",
    "\nExit codes: 0 done, 1 bad input, 2 bad usage or step, 3 illegal steps, 4 a limit or a fault in polyplay.",
  )
  .configureOutput({ outputError: (text, write) => write(printable(`polyplay: ${text}`)) })
  .exitOverride();

addAnalyzeCommand(program);
addCodegenCommand(program);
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
