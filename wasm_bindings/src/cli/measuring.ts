/** The commands `run` and `tune`: their flags, their progress line and their reports. */

import { type Command, InvalidArgumentError, Option } from "commander";
import type { Engine } from "../api.js";
import type { CacheLevel, Objective, Progress, RunResult, TuneResult } from "../protocol.js";
import { change, comparisonText, count, duration, progressText, reuseRows } from "../run/figures.js";
import { cachePresets, parseCache } from "../run/presets.js";
import { printable } from "./diagnostics.js";
import { NativeEngine } from "./native-engine.js";
import { Refusal } from "./refusal.js";
import { section, table } from "./report.js";
import {
  type CommonFlags,
  engineOptions,
  parameter,
  runOperation,
  seconds,
  wholeNumber,
  withCommonFlags,
} from "./session.js";

interface MeasuringFlags extends CommonFlags {
  parameter?: Record<string, number>;
  cache?: CacheLevel[];
  repeats?: number;
  seed?: number;
  cc?: string;
  cflags?: string;
}

function cacheLevels(text: string, earlier: CacheLevel[] = []): CacheLevel[] {
  const levels = parseCache(text);
  if (levels) return [...earlier, ...levels];
  const names = cachePresets.map(({ name }) => name).join(", ");
  throw new InvalidArgumentError(`Give BYTES,LINE,WAYS, such as 32k,64,8, or one of ${names}.`);
}

function valuesLine(parameters: Record<string, number> = {}): string[] {
  const values = Object.entries(parameters).map(([name, value]) => `${name} = ${value}`);
  return values.length > 0 ? [`With ${values.join(", ")}`] : [];
}

function cacheRows(cache: NonNullable<RunResult["cache"]>): string[][] {
  const row = (label: string, before: number, after: number) => [
    label,
    count(before),
    count(after),
    change(before, after),
  ];
  const rows = [row("accesses", cache.before.accesses, cache.after.accesses)];
  for (const level of cache.levels.keys()) {
    rows.push(row(`L${level + 1} misses`, cache.before.levels[level], cache.after.levels[level]));
    for (const { name, misses } of cache.after.arrays) {
      const before = cache.before.arrays.find((array) => array.name === name);
      rows.push(row(`  ${name}`, before?.misses[level] ?? 0, misses[level]));
    }
  }
  return rows;
}

function runReport(result: RunResult): string[] {
  const { parameters, comparison, cache, seconds: medians, samples } = result;
  if (!comparison) return [];
  const headline = [...valuesLine(parameters), comparisonText(comparison, result).replaceAll("`", "")];
  if (!cache && !medians) return headline;
  const rows = [["", "before", "after"], ...(cache ? cacheRows(cache) : [])];
  if (medians && samples) {
    const spread = (values: number[]) =>
      `${duration(Math.min(...values))} to ${duration(Math.max(...values))}`;
    rows.push([
      "time",
      duration(medians.before),
      duration(medians.after),
      change(medians.before, medians.after),
    ]);
    rows.push(["  spread", spread(samples.before), spread(samples.after)]);
  }
  const distances = (cache ? reuseRows(cache) : []).map(({ label, before, after }) => [
    label,
    count(before),
    count(after),
  ]);
  return [
    ...headline,
    "",
    ...table(rows),
    ...section("Accesses by reuse distance, in lines", table(distances)),
  ];
}

function tuneReport({
  parameters,
  objective,
  script,
  cost,
  trials,
  complete,
  comparison,
}: TuneResult): string[] {
  if (!cost) return [];
  const shown = objective === "time" ? duration : count;
  const best = [...trials].sort((a, b) => a.cost - b.cost).slice(0, 5);
  return [
    ...valuesLine(parameters),
    `Tried ${trials.length} ${trials.length === 1 ? "script" : "scripts"}${complete ? "" : " before the budget ran out"}.`,
    ...section(
      `Least ${objective}`,
      table(best.map((trial) => [shown(trial.cost), trial.script.replaceAll("\n", "; ") || "(no steps)"])),
    ),
    ...(script
      ? section(
          `Best script: ${shown(cost.after)} against ${shown(cost.before)}, ${change(cost.before, cost.after)}`,
          script.split("\n"),
        )
      : ["", "Nothing beats the original order."]),
    ...(comparison
      ? ["", `Checked against the original. ${comparisonText(comparison, {}).replaceAll("`", "").trim()}`]
      : []),
  ];
}

function showProgress(progress: Progress) {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${progressText(progress)}`);
}

function print(flags: CommonFlags, lines: string[]) {
  if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  if (!flags.json) process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(""));
}

const requestOf = ({ parameter: parameters, cache, repeats, seed }: MeasuringFlags) => ({
  parameters,
  cache,
  repeats,
  seed,
});

const isNative = ({ cc, cflags }: MeasuringFlags) => cc !== undefined || cflags !== undefined;

function engineFor(engine: Engine, flags: MeasuringFlags): Engine {
  if (!isNative(flags)) return engine;
  const words = (text: string) => text.split(/\s+/).filter(Boolean);
  return new NativeEngine(engine, {
    command: words(flags.cc?.trim() || "cc"),
    flags: words(flags.cflags ?? "-O3"),
    timeout: engineOptions(flags).timeout ?? Number.POSITIVE_INFINITY,
  });
}

function run(file: string, flags: MeasuringFlags & { reuse?: boolean }) {
  const request = { ...requestOf(flags), reuse: flags.reuse };
  return runOperation<RunResult>(file, flags, {
    ask: (engine, input) =>
      engineFor(engine, flags).run({ ...input, ...request }, { onProgress: showProgress }),
    deliver: (result) => print(flags, runReport(result)),
  });
}

function tune(file: string, flags: MeasuringFlags & { budget: number; by?: Objective }) {
  if (isNative(flags) && flags.by === "misses")
    throw new Refusal(
      2,
      "usage",
      "Native code is only timed, so `--by misses` cannot go with `--cc` or `--cflags`.",
    );
  const objective = flags.by ?? (isNative(flags) ? "time" : "misses");
  const request = { ...requestOf(flags), budget: flags.budget, objective };
  return runOperation<TuneResult>(file, flags, {
    ask: (engine, input) =>
      engineFor(engine, flags).tune({ ...input, ...request }, { onProgress: showProgress }),
    deliver: (result) => print(flags, tuneReport(result)),
    empty: { trials: [] },
  });
}

export function addMeasuringCommands(program: Command): void {
  const simulating = ["cache", "reuse"];
  const command = (name: string, description: string) =>
    withCommonFlags(program.command(name).description(description))
      .option("-p, --parameter <name=value>", "the value of a parameter or a run-time tile size", parameter)
      .option("--cache <bytes,line,ways>", "a cache level, or a preset; repeat for up to three", cacheLevels)
      .option("--repeats <n>", "timed runs of each order", wholeNumber(0, 10_000))
      .addOption(
        new Option("--cc <compiler>", "time native code from this C compiler (default: cc)").conflicts(
          simulating,
        ),
      )
      .addOption(
        new Option("--cflags <flags>", "time native code with these flags (default: -O3)").conflicts(
          simulating,
        ),
      )
      .option("--seed <n>", "picks the test data", wholeNumber(0, 2 ** 31 - 1));
  command("run", "run both orders: same result, cache misses, time")
    .option("--reuse", "add the histogram of reuse distances")
    .action(run);
  command("tune", "search loop orders and tile sizes")
    .option("--budget <seconds>", "how long to search", seconds, 10)
    .addOption(
      new Option("--by <cost>", "what to minimise (default: misses, or time for native code)").choices([
        "misses",
        "time",
      ]),
    )
    .action(tune);
}
