/** An engine whose `run` and `measure`, and so `tune`, time what the user's own compiler makes of the C. */

import { dirname } from "node:path";
import { type CallOptions, Engine, type Operation, type RequestOf, type ResultOf } from "../api.js";
import type { Harness, MeasureRequest, MeasureResult, Result, RunRequest, RunResult } from "../protocol.js";
import { blame, roundingGap, untestedParts } from "../run/check.js";
import { firstDifference, relativeGaps, seed } from "../run/data.js";
import { stoppedResult } from "../run/execute.js";
import { findingText } from "../run/figures.js";
import { RunStopped } from "../run/plan.js";
import { median } from "../run/timing.js";
import { buildAndRun, type NativeOutcome, type Toolchain } from "./native-build.js";

/** With these last, a compiler rounds as the source says, whatever the order of the loops. */
const exactArithmetic = ["-fno-fast-math", "-ffp-contract=off"];

/** Both versions of one function, and their data. */
class Experiment {
  private readonly data: ArrayBuffer;
  private readonly flags: string[];

  constructor(
    private readonly harness: Harness,
    request: RunRequest,
    private readonly toolchain: Toolchain,
  ) {
    this.data = new ArrayBuffer(harness.end);
    seed(harness, this.data, request.seed ?? 1, "rounding");
    const { name = "", includeDirs = [], defines = [] } = request;
    this.flags = [
      ...["-iquote", dirname(name)],
      ...includeDirs.flatMap((folder) => ["-I", folder]),
      ...defines.flatMap((definition) => ["-D", definition]),
      ...toolchain.flags,
    ];
  }

  run(version: "before" | "after", repeats: number, moreFlags: string[] = []): Promise<NativeOutcome> {
    const toolchain = { ...this.toolchain, flags: [...this.flags, ...moreFlags] };
    return buildAndRun(toolchain, this.harness[version], this.data, repeats);
  }

  async compare(repeats: number): Promise<Omit<RunResult, "version" | "status"> & { status?: 2 | 4 }> {
    const before = await this.run("before", repeats);
    const after = await this.run("after", repeats);
    const found = await this.judge(before.results, after.results);
    if (found.status || repeats === 0) return found;
    return {
      ...found,
      seconds: { before: median(before.seconds), after: median(after.seconds) },
      samples: { before: before.seconds, after: after.seconds },
    };
  }

  private async judge(before: ArrayBuffer, after: ArrayBuffer): ReturnType<Experiment["compare"]> {
    const { harness } = this;
    const [fallbacks] = new Int32Array(after, harness.fallback, 1);
    const diagnostics = untestedParts(true, fallbacks);
    let results: [ArrayBuffer, ArrayBuffer] = [before, after];
    if (firstDifference(harness, ...results)) {
      const exact = async (version: "before" | "after") =>
        (await this.run(version, 0, exactArithmetic)).results;
      results = [await exact("before"), await exact("after")];
      diagnostics.push({
        severity: "note",
        code: "compiler-rounds",
        message: `The results differ under your flags, so they were compared under \`${exactArithmetic.join(" ")}\`.`,
        notes: [],
      });
    }
    const difference = firstDifference(harness, ...results);
    if (!difference) return { same: true, comparison: fallbacks & 1 ? "untested" : "same", diagnostics };
    if (harness.mayRound && relativeGaps(harness, ...results).every((gap) => gap <= roundingGap))
      return { same: false, comparison: "rounding", difference, diagnostics };
    return {
      same: false,
      comparison: "different",
      difference,
      ...blame(harness, findingText({ difference })),
    };
  }
}

export class NativeEngine extends Engine {
  /** By the text of the code: several scripts may give the same. */
  private readonly costs = new Map<string, number>();

  constructor(
    private readonly engine: Engine,
    private readonly toolchain: Toolchain,
  ) {
    super();
  }

  request<K extends Operation>(
    operation: K,
    request: RequestOf<K>,
    options?: CallOptions,
  ): Promise<ResultOf<K>> {
    return this.engine.request(operation, request, options);
  }

  stop(): void {
    this.engine.stop();
  }

  override run(request: RunRequest, options?: CallOptions): Promise<RunResult> {
    return this.withHarness(request, options, (harness) =>
      new Experiment(harness, request, this.toolchain).compare(request.repeats ?? 5),
    );
  }

  /** Always the time. */
  override measure(request: MeasureRequest, options?: CallOptions): Promise<MeasureResult> {
    return this.withHarness(request, options, async (harness) => {
      if (!this.costs.has(harness.after)) {
        const experiment = new Experiment(harness, request, this.toolchain);
        const { seconds } = await experiment.run("after", Math.max(request.repeats ?? 3, 1));
        this.costs.set(harness.after, Math.min(...seconds));
      }
      return { cost: this.costs.get(harness.after), diagnostics: [] };
    });
  }

  private async withHarness<Found extends Pick<Result, "diagnostics">>(
    request: RunRequest,
    options: CallOptions | undefined,
    work: (harness: Harness) => Promise<Found>,
  ): Promise<Result> {
    const { harness, ...planned } = await this.request("harness", request, options);
    if (!harness) return planned;
    const result = { ...planned, parameters: harness.parameters };
    try {
      const found = await work(harness);
      return { ...result, ...found, diagnostics: [...found.diagnostics, ...planned.diagnostics] };
    } catch (error) {
      if (!(error instanceof RunStopped)) throw error;
      return stoppedResult(result, error);
    }
  }
}
