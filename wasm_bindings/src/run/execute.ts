/** Carries out `run` and `measure` in the worker, once the engine has compiled their kernels. */

import type { MeasureRequest, MeasureResult, Progress, Result, RunRequest, RunResult } from "../protocol.js";
import { check } from "./check.js";
import { Machine } from "./machine.js";
import { type Plan, RunStopped } from "./plan.js";
import { type SimulatorPort, simulate } from "./simulate.js";
import { median, time } from "./timing.js";

type Request = (RunRequest & { op: "run" }) | (MeasureRequest & { op: "measure" });
type Report = (progress: Progress) => void;

/** A miss in one level costs about this many of those in the level before. */
const levelWeight = 4;

function throttled(report: Report): Report {
  let last = performance.now();
  return (progress) => {
    if (performance.now() - last < 100) return;
    last = performance.now();
    report(progress);
  };
}

function repeatsOf({ repeats }: RunRequest, otherwise: number): number {
  if (repeats === undefined) return otherwise;
  if (Number.isInteger(repeats) && repeats >= 0) return repeats;
  throw new RunStopped(2, "bad-request", "`repeats` must be a whole number.");
}

async function compare(
  request: RunRequest,
  planned: Result,
  machine: Machine,
  simulator: SimulatorPort,
  report: Report,
) {
  const { plan } = machine;
  const repeats = repeatsOf(request, 5);
  const counts = (order: "before" | "after", total?: number) =>
    simulate(machine, plan[order], simulator, {
      reuse: request.reuse === true,
      report: (accesses) => report({ stage: "simulating", order, accesses, total }),
    });
  const before = await counts("before");
  const checked = await check(machine, planned.status === 0, before.accesses);
  const result: Partial<RunResult> = {
    ...checked,
    diagnostics: [...checked.diagnostics, ...planned.diagnostics],
  };
  // Wrong code is not worth measuring, and may not even run.
  if (checked.status) return result;

  result.cache = { before, after: await counts("after", before.accesses), levels: plan.cache };
  result.vectorLoops = plan.after.vectorLoops;
  if (repeats > 0) {
    const [old, now] = await time(machine, [plan.before, plan.after], repeats, (done, total) =>
      report({ stage: "timing", done, total }),
    );
    result.seconds = { before: median(old), after: median(now) };
    result.samples = { before: old, after: now };
  }
  return result;
}

async function measure(request: MeasureRequest, machine: Machine, simulator: SimulatorPort, report: Report) {
  const { after } = machine.plan;
  if (request.objective === "time") {
    const repeats = Math.max(repeatsOf(request, 3), 1);
    const [samples] = await time(machine, [after], repeats, (done, total) =>
      report({ stage: "timing", done, total }),
    );
    // Other work on the machine only ever adds time.
    return { cost: Math.min(...samples) };
  }
  if (request.objective !== "misses")
    throw new RunStopped(2, "bad-request", "`objective` must be misses or time.");
  const { levels } = await simulate(machine, after, simulator, {
    reuse: false,
    report: (accesses) => report({ stage: "simulating", order: "after", accesses }),
  });
  return { cost: levels.reduce((cost, misses, level) => cost + misses * levelWeight ** level, 0) };
}

export function stoppedResult(
  result: MeasureResult,
  { status, code, message, source }: RunStopped,
): MeasureResult {
  const values = Object.entries(result.parameters ?? {}).map(([name, value]) => `${name} = ${value}`);
  const notes = values.length > 0 ? [`This is with ${values.join(", ")}.`] : [];
  return {
    ...result,
    status,
    diagnostics: [{ severity: "error", code, message, notes, source }, ...result.diagnostics],
  };
}

export async function execute(
  request: Request,
  { plan, ...planned }: Result & { plan?: Plan },
  simulator: SimulatorPort,
  report: Report,
): Promise<RunResult | MeasureResult> {
  if (!plan) return planned;
  const result = { ...planned, parameters: plan.parameters };
  try {
    const machine = new Machine(plan, request.seed ?? 1);
    const found = await (request.op === "run"
      ? compare(request, planned, machine, simulator, throttled(report))
      : measure(request, machine, simulator, throttled(report)));
    return { ...result, ...found };
  } catch (error) {
    const stopped =
      error instanceof RangeError
        ? new RunStopped(4, "run-memory-limit", "There is not enough memory for the arrays.")
        : error;
    if (!(stopped instanceof RunStopped)) throw error;
    return stoppedResult(result, stopped);
  }
}
