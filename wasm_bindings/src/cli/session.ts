/** The flags that all of the engine's commands share, and the way from them to a printed result. */

import { type Command, InvalidArgumentError, Option } from "commander";
import type { Engine } from "../api.js";
import { createEngine } from "../node.js";
import type { Input, InputForm, Result } from "../protocol.js";
import type { Mark } from "../text.js";
import { formatDiagnostic } from "./diagnostics.js";
import { readHeader, readSource } from "./files.js";
import { Refusal } from "./refusal.js";

export interface CommonFlags {
  steps?: string[];
  includeDir?: string[];
  define?: string[];
  function?: string;
  from?: InputForm;
  region?: number;
  assume?: string[];
  pure?: string[];
  assumeNoAlias?: boolean;
  timeout?: number;
  json?: boolean;
}

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

/** For a flag that says where the steps go. If its last value won, the steps meant for the first would follow it. */
export function once<T>(parse: (text: string) => T): (text: string, earlier?: T) => T {
  return (text, earlier) => {
    const value = parse(text);
    if (earlier === undefined || earlier === value) return value;
    throw new InvalidArgumentError(
      `The flag was already given as '${earlier}', and all -t steps form one script. Run polyplay once for each.`,
    );
  };
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function seconds(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number of seconds.");
}

export function withCommonFlags(command: Command): Command {
  return command
    .argument("<file>", "C, a JSON Program, isl notation or LLVM IR; - for standard input")
    .option("-t, --steps <script>", 'steps to apply, such as "skew j by=i; tile i j size=32,32"', repeated)
    .option("-I, --include-dir <dir>", "look for headers here", repeated)
    .option("-D, --define <name[=value]>", "define a macro", repeated)
    .option("--function <name>", "take only this function", once(String))
    .addOption(new Option("--from <form>", "the input's form").choices(["c", "json", "isl", "llvm"]))
    .option("--region <n>", "the region that steps apply to, from 1", once(wholeNumber(1, 1_000_000)))
    .option("--assume <condition>", 'a fact about the parameters, such as "n % 4 == 0"', repeated)
    .option("--pure <name>", "a function whose value depends on its arguments alone", repeated)
    .option("--assume-no-alias", "vouch that arrays do not overlap")
    .option(
      "--timeout <seconds>",
      "give up after this long, not after 8 s of analysis or 120 s in all; 0 waits for ever",
      seconds,
    )
    .option("--json", "print the result as JSON");
}

async function readInput(file: string, flags: CommonFlags): Promise<{ input: Input; mark?: Mark }> {
  const { bytes, mark } = await readSource(file);
  const input: Input = {
    source: bytes,
    bytes: true,
    name: file === "-" ? "<stdin>" : file,
    from: flags.from,
    steps: flags.steps?.join("\n"),
    region: flags.region,
    function: flags.function,
    defines: flags.define,
    includeDirs: flags.includeDir,
    assume: flags.assume,
    pure: flags.pure?.flatMap((names) => names.split(",").map((name) => name.trim())),
    assumeNoAlias: flags.assumeNoAlias,
    workSeconds:
      flags.timeout === undefined ? undefined : Math.min(Math.ceil(flags.timeout) || Infinity, 1e9),
  };
  return { input, mark };
}

/** Adds the wanted headers that exist to `input.files`, and tells whether there were any. */
async function addHeaders(input: Input, wanted: string[] = []): Promise<boolean> {
  const found: [string, string][] = [];
  for (const path of wanted) {
    const text = Object.hasOwn(input.files ?? {}, path) ? undefined : await readHeader(path);
    if (text !== undefined) found.push([path, text]);
  }
  input.files = { ...input.files, ...Object.fromEntries(found) };
  return found.length > 0;
}

interface Task<R extends Result> {
  ask(engine: Engine, input: Input): Promise<R>;
  /** Gets the byte-order mark that output should have. */
  deliver(result: R, mark?: Mark): void | Promise<void>;
  /** The fields that the result has even when the file cannot be read. */
  empty?: Partial<R>;
}

/** Runs a task on `file`. Then prints the diagnostics, and the result under `--json`, and sets the exit code. */
export async function runOperation<R extends Result>(
  file: string,
  flags: CommonFlags,
  task: Task<R>,
): Promise<void> {
  const engine = createEngine({ timeout: (flags.timeout ?? 120) * 1000 || Infinity });
  let result: Result;
  let messages: string[];
  try {
    const { input, mark } = await readInput(file, flags);
    // The front end alone finds the headers, so that the costly stages run once.
    let searching = /#[ \t]*include/.test(input.source);
    while (searching) searching = await addHeaders(input, (await engine.read(input)).wantedFiles);
    let answer: R;
    do answer = await task.ask(engine, input);
    while (await addHeaders(input, answer.wantedFiles));
    delete answer.wantedFiles;
    result = answer;

    await task.deliver(answer, answer.form === "c" ? mark : undefined);
    messages = result.diagnostics.map((diagnostic) => formatDiagnostic(diagnostic, input));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    result = { ...task.empty, ...error.result };
    messages = result.diagnostics.map((diagnostic) => formatDiagnostic(diagnostic));
  }
  if (flags.json) process.stdout.write(`${JSON.stringify(result, null, 2)}\n`);
  process.stderr.write(messages.join(""));
  process.exitCode = result.status;
}
