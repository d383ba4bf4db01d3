/** The flags that all of the engine's commands share, and the way from them to a printed result. */

import { type Command, InvalidArgumentError, Option } from "commander";
import type { Engine } from "../api.js";
import type { ClientOptions } from "../host.js";
import { createEngine } from "../node.js";
import type { Diagnostic, Input, InputForm, Result } from "../protocol.js";
import { displayed, type Mark } from "../text.js";
import { formatDiagnostic } from "./diagnostics.js";
import { readHeader, readSource } from "./files.js";
import { Refusal } from "./refusal.js";
import { resolveTarget, type TargetName, targetNames } from "./target.js";

export interface CommonFlags {
  steps?: string[];
  script?: string;
  includeDir?: string[];
  define?: string[];
  function?: string;
  from?: InputForm;
  region?: number;
  assume?: string[];
  pure?: string[];
  assumeNoAlias?: boolean;
  target?: TargetName;
  timeout?: number;
  json?: boolean;
  quiet?: boolean;
  verbose?: boolean;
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

export function parameter(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const pairs = text.split(",").map((pair) => {
    const [, name, value] = /^\s*([^\s=]+)\s*=\s*(-?\d{1,15})\s*$/.exec(pair) ?? [];
    if (!name) throw new InvalidArgumentError("Give a name and a whole number, such as n=100.");
    return [name, Number(value)];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

export const emitOption = () =>
  new Option("--emit <language>", "openmp adds the pragmas").choices(["c", "openmp"]);

export function withCommonFlags(command: Command, files = "<file>"): Command {
  return command
    .argument(files, "C, C++, MLIR, JSCoP, a JSON Program, isl notation or LLVM IR; - for standard input")
    .option("-t, --steps <script>", 'steps to apply, such as "skew j by=i; tile i j size=32,32"', repeated)
    .addOption(
      new Option("--script <file>", "read the steps from this file")
        .argParser(once(String))
        .conflicts("steps"),
    )
    .option("-I, --include-dir <dir>", "look for headers here", repeated)
    .option("-D, --define <name[=value]>", "define a macro", repeated)
    .option("--function <name>", "take only this function", once(String))
    .addOption(
      new Option("--from <form>", "the input's form").choices([
        "c",
        "json",
        "isl",
        "llvm",
        "cpp",
        "mlir",
        "jscop",
      ]),
    )
    .option("--region <n>", "the region that steps apply to, from 1", once(wholeNumber(1, 1_000_000)))
    .option("--assume <condition>", 'a fact about the parameters, such as "n % 4 == 0"', repeated)
    .option("--pure <name>", "a function whose value depends on its arguments alone", repeated)
    .option("--assume-no-alias", "vouch that arrays do not overlap")
    .addOption(
      new Option("--target <name>", "the machine that `auto` chooses for (default: avx2)").choices(
        targetNames,
      ),
    )
    .option(
      "--timeout <seconds>",
      "give up after this long, not after 8 s of work (45 s for several regions) or 120 s in all; 0 waits for ever",
      seconds,
    )
    .addOption(new Option("-q, --quiet", "print no report and no warnings").conflicts("verbose"))
    .option("-v, --verbose", "print every warning, and the sets and relations")
    .option("--json", "print the result as JSON");
}

async function readSteps({ steps, script }: CommonFlags): Promise<string | undefined> {
  if (script === undefined) return steps?.join("\n");
  return displayed((await readSource(script === "-" ? "./-" : script)).bytes).replace(/\r\n?/g, "\n");
}

/** One input, as it was read. */
interface Reading {
  file: string;
  input: Input;
  /** The byte-order mark that output should have. */
  mark?: Mark;
}

async function readInput(file: string, steps: string | undefined, flags: CommonFlags): Promise<Reading> {
  const { bytes, mark } = await readSource(file);
  const input: Input = {
    source: bytes,
    bytes: true,
    name: file === "-" ? "<stdin>" : file,
    from: flags.from,
    steps,
    region: flags.region,
    function: flags.function,
    defines: flags.define,
    includeDirs: flags.includeDir,
    assume: flags.assume,
    pure: flags.pure?.flatMap((names) => names.split(",").map((name) => name.trim())),
    assumeNoAlias: flags.assumeNoAlias,
    target: resolveTarget(flags.target),
    workSeconds:
      flags.timeout === undefined ? undefined : Math.min(Math.ceil(flags.timeout) || Infinity, 1e9),
  };
  return { file, input, mark };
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
  /** What the request adds to the common fields. Some of it changes which headers are read. */
  fields?: object;
  ask(engine: Engine, input: Input): Promise<R>;
  deliver(result: R, reading: Reading): void | Promise<void>;
  /** The fields that the result has even when the file cannot be read. */
  empty?: Partial<R>;
}

export const engineOptions = (flags: CommonFlags): ClientOptions => ({
  timeout: (flags.timeout ?? 120) * 1000 || Infinity,
});

/** A failure has no report on its nests, and the first details often say why a step found no loop. */
const detailsAfterFailure = 3;

function shownDiagnostics({ status, diagnostics }: Result, { quiet, verbose }: CommonFlags): Diagnostic[] {
  if (quiet) return diagnostics.filter(({ severity }) => severity === "error");
  if (verbose) return diagnostics;
  const hidden = new Set(
    diagnostics.filter(({ detail }) => detail).slice(status === 0 ? 0 : detailsAfterFailure),
  );
  return diagnostics.filter((diagnostic) => !hidden.has(diagnostic));
}

/** Runs a task on `file`, and prints the diagnostics. */
async function runOn<R extends Result>(
  file: string,
  steps: Promise<string | undefined>,
  flags: CommonFlags,
  task: Task<R>,
): Promise<Result> {
  const engine = createEngine(engineOptions(flags));
  try {
    const reading = await readInput(file, await steps, flags);
    const input = Object.assign(reading.input, task.fields);
    // The front end alone finds the headers, so that the costly stages run once.
    let searching = /#[ \t]*include/.test(input.source);
    while (searching) searching = await addHeaders(input, (await engine.read(input)).wantedFiles);
    let result: R;
    do result = await task.ask(engine, input);
    while (await addHeaders(input, result.wantedFiles));
    delete result.wantedFiles;

    await task.deliver(result, { ...reading, mark: result.form === "c" ? reading.mark : undefined });
    for (const diagnostic of shownDiagnostics(result, flags))
      process.stderr.write(formatDiagnostic(diagnostic, input, flags.script));
    return result;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    process.stderr.write(formatDiagnostic(error.result.diagnostics[0]));
    return { ...task.empty, ...error.result };
  }
}

/**
 * Runs a task on each file, whatever becomes of the others. Then prints the results under `--json`, and sets the
 * exit code, which is that of the first failure.
 */
export async function runOnEach<R extends Result>(
  files: string[],
  flags: CommonFlags,
  task: Task<R>,
): Promise<void> {
  const steps = readSteps(flags);
  const results: (Result & { name?: string })[] = [];
  for (const file of files) {
    const result = await runOn(file, steps, flags, task);
    results.push(files.length > 1 ? { name: file, ...result } : result);
  }
  if (flags.json)
    process.stdout.write(`${JSON.stringify(files.length > 1 ? results : results[0], null, 2)}\n`);
  process.exitCode = results.find(({ status }) => status !== 0)?.status ?? 0;
}

export const runOperation = <R extends Result>(file: string, flags: CommonFlags, task: Task<R>) =>
  runOnEach([file], flags, task);
