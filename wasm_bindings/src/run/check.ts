/**
 * Compares what the original and the exported code leave, and says what a difference means.
 *
 * On one thread, legal steps keep every bit, `reduce=` or not. So only the concurrent kernel may differ, only
 * under a floating-point reduction, and only if it has no race.
 */

import type { Diagnostic, RunResult } from "../protocol.js";
import { elementAt, firstDifference, type Reals, relativeGaps } from "./data.js";
import { findingText } from "./figures.js";
import { Machine } from "./machine.js";
import { type Plan, RunStopped } from "./plan.js";
import { RaceFinder } from "./races.js";

type Findings = Pick<RunResult, "difference" | "race" | "reordered">;
export type Check = Findings & Pick<RunResult, "same" | "comparison" | "diagnostics"> & { status?: 2 | 4 };

/** A gap of this much, relative to an array's largest element, is within the rounding of a long `float` sum. */
export const roundingGap = 2 ** -8;
/** So is one of up to this many times what a slight change to the data causes. */
const sensitivity = 16;
/** The function around a region may make this many accesses more than the region alone. */
const spareAccesses = 2e7;

function diagnostic(severity: Diagnostic["severity"], code: string, message: string, ...notes: string[]) {
  return { severity, code, message, notes };
}

/** The original's run on one set of data, against which other kernels are compared. */
class Reference {
  private constructor(
    private readonly machine: Machine,
    readonly results: ArrayBuffer,
  ) {}

  static async of(machine: Machine, mostAccesses = Number.POSITIVE_INFINITY): Promise<Reference> {
    let accesses = 0;
    machine.reset();
    (
      await machine.load(machine.plan.before, (trace) => {
        accesses += trace.length / 4;
        if (accesses > mostAccesses) throw new RunStopped(4, "run-failed", "It takes too long.");
      })
    )();
    return new Reference(machine, machine.buffer.slice(0, machine.plan.end));
  }

  get plan(): Plan {
    return this.machine.plan;
  }

  get ranInstances(): boolean {
    return new Int32Array(this.results, this.plan.ran, 1)[0] !== 0;
  }

  withReals(reals: Reals): Promise<Reference> {
    return Reference.of(new Machine(this.plan, this.machine.start, reals));
  }

  private differenceAfter(run: () => void) {
    this.machine.reset();
    run();
    return firstDifference(this.plan, this.results, this.machine.buffer);
  }

  /** Also tells which fallbacks ran, as bits. */
  async sequential(): Promise<Findings & { fallbacks: number }> {
    const { machine, plan } = this;
    let difference = this.differenceAfter(await machine.load(plan.after, () => {}));
    const [fallbacks] = new Int32Array(machine.buffer, plan.fallback, 1);
    // Only the fast module has the vector loops.
    if (plan.after.vectorLoops > 0) difference ??= this.differenceAfter(await machine.load(plan.after));
    return { difference, fallbacks };
  }

  async concurrent(): Promise<Findings> {
    const { machine, plan } = this;
    if (!plan.after.concurrent) return {};
    const races = new RaceFinder();
    let difference: Findings["difference"];
    try {
      difference = this.differenceAfter(await machine.load(plan.after, () => {}, races));
    } catch (error) {
      // A race may well lead to a bad subscript or divisor.
      if (!(error instanceof RunStopped && races.first)) throw error;
    }
    const { faults } = plan.after;
    const race = races.first && {
      element: elementAt(plan, races.first.address) ?? faults[races.first.access].text,
      loop: faults[races.first.loop].text,
    };
    return { difference, race, reordered: true };
  }

  /** Whether rounding explains what the concurrent kernel has just left. */
  async explainsByRounding(): Promise<boolean> {
    const gaps = relativeGaps(this.plan, this.results, this.machine.buffer);
    const exact = await this.withReals("exact").catch(unlessStopped);
    if (exact && !(await exact.sequential()).difference && !(await exact.concurrent()).difference)
      return true;
    // Terms such as x / 3 round on any data, and what follows a sum may magnify its error.
    const nudged = await this.withReals("nudged").catch(unlessStopped);
    const noise = nudged ? relativeGaps(this.plan, this.results, nudged.results) : [];
    return gaps.every((gap, k) => gap <= Math.max(roundingGap, sensitivity * (noise[k] ?? 0)));
  }
}

function unlessStopped(error: unknown): undefined {
  if (!(error instanceof RunStopped)) throw error;
}

/** The whole function's run, if it can be made and reaches the region. Else the site's, with a note. */
async function widestReference(machine: Machine, siteAccesses: number, diagnostics: Diagnostic[]) {
  const { plan, start } = machine;
  let problem = plan.functionProblem;
  try {
    const whole =
      plan.function &&
      (await Reference.of(
        new Machine({ ...plan, ...plan.function }, start),
        4 * siteAccesses + spareAccesses,
      ));
    if (whole?.ranInstances) return whole;
    if (whole) problem = "With this data it runs no iteration of the region.";
  } catch (error) {
    if (!(error instanceof RunStopped)) throw error;
    problem = error.message;
  }
  if (problem) {
    const message = "Only the code between the pragmas is compared, not its whole function.";
    diagnostics.push(diagnostic("note", "region-only", message, problem));
  }
  return Reference.of(machine);
}

export function untestedParts(ranInstances: boolean, fallbacks: number): Diagnostic[] {
  const parts: [boolean, string, string][] = [
    [!ranInstances, "no-instance", "No statement in the loops ran with these parameter values."],
    [
      (fallbacks & 1) !== 0,
      "fallback-runs",
      "The guard failed with these parameter values and data, so the fallback ran: the original loops.",
    ],
    [(fallbacks & 2) !== 0, "fallback-runs", "The guard of another region failed, so its fallback ran."],
  ];
  return parts.filter(([holds]) => holds).map(([, code, message]) => diagnostic("warning", code, message));
}

/** What to say when steps that were judged legal change the result. */
export function blame(
  { keepsContext }: Pick<Plan, "keepsContext">,
  evidence: string,
): Required<Pick<Check, "status" | "diagnostics">> {
  if (!keepsContext) {
    const message = "The result changes, but these parameter values break what is assumed of them.";
    return { status: 2, diagnostics: [diagnostic("error", "bad-assumption", message, evidence)] };
  }
  const message = "The steps were judged legal, yet they change the result. This is a fault in polyplay.";
  const advice = "Do not use the generated code. If you gave `--assume` or `--pure`, check that it is true.";
  return { status: 4, diagnostics: [diagnostic("error", "wrong-result", message, evidence, advice)] };
}

/** `siteAccesses` is how many the original site makes. Throws RunStopped, unless legal steps are the cause. */
export async function check(machine: Machine, legal: boolean, siteAccesses: number): Promise<Check> {
  const diagnostics: Diagnostic[] = [];
  const reference = await widestReference(machine, siteAccesses, diagnostics);
  const failed = (findings: Findings, evidence: string): Check => {
    const blamed = legal ? blame(machine.plan, evidence) : undefined;
    diagnostics.unshift(...(blamed?.diagnostics ?? []));
    return { ...findings, ...blamed, same: false, comparison: "different", diagnostics };
  };
  try {
    const { difference, fallbacks } = await reference.sequential();
    diagnostics.push(...untestedParts(reference.ranInstances, fallbacks));
    const findings = difference ? { difference } : await reference.concurrent();
    if (!findings.difference && !findings.race) {
      const tested = reference.ranInstances && (fallbacks & 1) === 0;
      return { ...findings, same: true, comparison: tested ? "same" : "untested", diagnostics };
    }
    // A loop that runs in parts regroups its sums on one thread too.
    const mayRound = machine.plan.mayRound && (findings.reordered || legal) && !findings.race;
    if (mayRound && (await reference.explainsByRounding()))
      return { ...findings, same: false, comparison: "rounding", diagnostics };
    return failed(findings, findingText(findings));
  } catch (error) {
    if (!legal || !(error instanceof RunStopped) || error.status === 4) throw error;
    return failed({}, `Only the new code stops: ${error.message}`);
  }
}
