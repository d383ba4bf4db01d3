/** The command `codegen`: where its outputs go, and what a build needs to know of them. */

import { isUtf8 } from "node:buffer";
import { availableParallelism } from "node:os";
import { basename, extname, join } from "node:path";
import { type Command, Option } from "commander";
import { createHost } from "../node.js";
import type { CodegenResult, InputForm } from "../protocol.js";
import { codegenOnWorkers } from "../workers.js";
import { formatDepfile, type Rule } from "./depfile.js";
import { printable } from "./diagnostics.js";
import { fileOf } from "./encoding.js";
import { findSameFile, isFolder, makeFolder, writeOutput } from "./files.js";
import { Refusal } from "./refusal.js";
import {
  type CommonFlags,
  emitOption,
  engineOptions,
  once,
  runOnEach,
  wholeNumber,
  withCommonFlags,
} from "./session.js";
import { formatNests } from "./summary.js";

interface CodegenFlags extends CommonFlags {
  emit?: "c" | "openmp";
  fallback?: "original" | "trap";
  output?: string;
  depfile?: string;
  copyIfNoLoop?: boolean;
  asFunction?: boolean;
  jobs?: number;
  printAfter?: string;
}

/** Each worker may take the engine's whole limit on memory. */
const mostDefaultJobs = 4;

const usage = (message: string) => new Refusal(2, "usage", message);

/** JSON holds only Unicode text, so code in another encoding comes with its exact bytes as well. */
function codeForJson(code: Buffer): Pick<CodegenResult, "code" | "codeBase64"> {
  return { code: code.toString(), codeBase64: isUtf8(code) ? undefined : code.toString("base64") };
}

/** The folder that `-o` names, if it names one. */
async function outputFolder(
  files: string[],
  { output = "-", json }: CodegenFlags,
): Promise<string | undefined> {
  const isNamed = /[/\\]$/.test(output) || (files.length > 1 && output !== "-" && (await isFolder(output)));
  if (!isNamed) {
    if (files.length === 1 || (json && output === "-")) return undefined;
    throw usage("Several inputs need a folder for their outputs, as in `-o generated/`.");
  }
  if (files.includes("-")) throw usage("Standard input has no name for its output in a folder.");
  const stems = new Map<string, string>();
  for (const file of files) {
    const stem = basename(file, extname(file));
    if (stems.has(stem))
      throw usage(`\`${stems.get(stem)}\` and \`${file}\` would give outputs of one name.`);
    stems.set(stem, file);
  }
  return output;
}

/** These come back in their own language. Every other form gives C. */
const keptForms: InputForm[] = ["c", "cpp", "mlir", "jscop"];

const outputName = (file: string, form?: InputForm) =>
  form && keptForms.includes(form) ? basename(file) : `${basename(file, extname(file))}.c`;

async function refuseToOverwrite(path: string, kept: string[]) {
  const same = await findSameFile(path, kept);
  if (same !== undefined)
    throw usage(`\`${path}\` is not written, since that would replace \`${same}\`, which is read.`);
}

async function codegen(files: string[], flags: CodegenFlags) {
  const { emit, fallback, copyIfNoLoop, asFunction, printAfter, depfile, script, output = "-" } = flags;
  const folder = await outputFolder(files, flags);
  if (depfile !== undefined && (output === "-" || files.includes("-")))
    throw usage("`--depfile` needs files to name: an input that is not `-`, and `-o`.");
  const jobs = flags.jobs ?? Math.min(availableParallelism(), mostDefaultJobs);
  const others = Array.from({ length: jobs - 1 }, () => createHost().client(engineOptions(flags)));
  const explain = !flags.quiet || flags.json;
  const rules: Rule[] = [];

  await runOnEach<CodegenResult>(files, flags, {
    fields: { emit, fallback, copyIfNoLoop, asFunction, printAfter, explain },
    ask: (engine, input) => codegenOnWorkers([engine, ...others], input),
    async deliver(result, { file, input, mark }) {
      for (const { region, pass, text } of flags.json ? [] : (result.dumps ?? []))
        process.stderr.write(printable(`*** Region ${region}, after ${pass} ***\n${text}`));
      if (result.status !== 0 || result.code === undefined) return;
      const content = fileOf({ bytes: result.code, mark });
      const path = folder === undefined ? output : join(folder, outputName(file, result.form));
      if (path !== "-") {
        const read = [...Object.keys(input.files ?? {}), ...(script === undefined ? [] : [script])];
        await refuseToOverwrite(path, [...read, ...files.filter((other) => other !== file)]);
        if (folder !== undefined) await makeFolder(folder);
        await writeOutput(path, content);
        rules.push({ output: path, input: file, others: read });
      } else if (!flags.json) {
        process.stdout.write(content);
      }
      if (flags.json) Object.assign(result, codeForJson(Buffer.from(result.code, "latin1")));
      else if (!flags.quiet) process.stderr.write(formatNests(result.nests ?? [], input.name ?? ""));
    },
  });
  if (depfile === undefined || rules.length === 0) return;
  await refuseToOverwrite(depfile, [...files, ...rules.flatMap((rule) => [rule.output, ...rule.others])]);
  await writeOutput(depfile, Buffer.from(formatDepfile(rules)));
}

export function addCodegenCommand(program: Command): void {
  const command = program.command("codegen").description("print the file with its loop nests transformed");
  withCommonFlags(command, "<file...>")
    .addOption(emitOption())
    .addOption(
      new Option("--fallback <code>", "what runs when an assumption fails").choices(["original", "trap"]),
    )
    .option("-o, --output <path>", "write to this file, or into this folder if it ends in /", once(String))
    .option(
      "--depfile <file>",
      "write a rule for make that lists what each output was made from",
      once(String),
    )
    .option("--as-function", "make a bare nest the body of a function, so that the file compiles")
    .option("--copy-if-no-loop", "copy a file that has no loop, which is otherwise an error")
    .option(
      "-j, --jobs <n>",
      "how many workers share a file's functions (default: up to 4)",
      wholeNumber(1, 64),
    )
    .option(
      "--print-after <pass>",
      "print each region after that pass, or `all`, on standard error",
      once(String),
    )
    .action(codegen);
}
