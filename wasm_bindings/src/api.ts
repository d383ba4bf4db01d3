/** The typed face of the engine: one method for each operation of protocol.ts. */

import type * as P from "./protocol.js";
import { tune } from "./run/tune.js";

export type Operation = keyof P.Operations;
export type RequestOf<K extends Operation> = P.Operations[K][0];
export type ResultOf<K extends Operation> = P.Operations[K][1];

export interface CallOptions {
  /** Aborting rejects the call at once, with the signal's reason. */
  signal?: AbortSignal;
  /** Milliseconds of work after which the result has status 4. `Infinity` waits for ever. */
  timeout?: number;
  /** Called now and then during `run`, `measure` and `tune`. */
  onProgress?: (progress: P.Progress) => void;
}

/**
 * Bad input, illegal steps, limits and time-outs are results, with a `status` and `diagnostics`.
 * A call rejects only when it is cancelled.
 */
export abstract class Engine {
  /** Any operation, by name. */
  abstract request<K extends Operation>(
    operation: K,
    request: RequestOf<K>,
    options?: CallOptions,
  ): Promise<ResultOf<K>>;

  /** Cancels this engine's calls, running or waiting. It takes new ones at once. */
  abstract stop(): void;

  /** Each region's domains, accesses, dependences and loops, and whether the steps are legal. */
  analyze(request: P.AnalyzeRequest, options?: CallOptions): Promise<P.AnalyzeResult> {
    return this.request("analyze", request, options);
  }

  /** The whole output file, with each region transformed. */
  codegen(request: P.CodegenRequest, options?: CallOptions): Promise<P.CodegenResult> {
    return this.request("codegen", request, options);
  }

  /** The points and arrows of one region, for given parameter values. */
  plot(request: P.PlotRequest, options?: CallOptions): Promise<P.PlotResult> {
    return this.request("plot", request, options);
  }

  /** One level of a region's tiles at real sizes, as polygons. */
  blocks(request: P.BlocksRequest, options?: CallOptions): Promise<P.BlocksResult> {
    return this.request("blocks", request, options);
  }

  /** What one iteration of each loop touches of each array, at real sizes. */
  memory(request: P.MemoryRequest, options?: CallOptions): Promise<P.MemoryResult> {
    return this.request("memory", request, options);
  }

  /** The steps that could follow for one loop, each marked legal or not. */
  offers(request: P.OffersRequest, options?: CallOptions): Promise<P.OffersResult> {
    return this.request("offers", request, options);
  }

  /** The best use of each common kind of step, after the script. */
  suggestions(request: P.Input, options?: CallOptions): Promise<P.SuggestionsResult> {
    return this.request("suggestions", request, options);
  }

  /** The scripts that `tune` measures. */
  candidates(request: P.CandidatesRequest, options?: CallOptions): Promise<P.CandidatesResult> {
    return this.request("candidates", request, options);
  }

  /** A script's steps and comments, for an editor, and the words that may come next. */
  outline(request: P.OutlineRequest, options?: CallOptions): Promise<P.OutlineResult> {
    return this.request("outline", request, options);
  }

  /** Whether an answer to an exercise is right, and a counterexample if not. */
  grade(request: P.GradeRequest, options?: CallOptions): Promise<P.GradeResult> {
    return this.request("grade", request, options);
  }

  /** Whether an exercise has goals, its solution passes and its start fails. */
  checkExercise(request: P.ExerciseRequest, options?: CallOptions): Promise<P.CheckExerciseResult> {
    return this.request("checkExercise", request, options);
  }

  /** Every kind of step, with its typed arguments. */
  steps(options?: CallOptions): Promise<P.StepsResult> {
    return this.request("steps", {}, options);
  }

  /** Reads the input and builds no model: the quick way to its syntax errors and `wantedFiles`. */
  read(request: P.Input, options?: CallOptions): Promise<P.Result> {
    return this.request("read", request, options);
  }

  /** The JSON Program that the input becomes. */
  program(request: P.Input, options?: CallOptions): Promise<P.ProgramResult> {
    return this.request("program", request, options);
  }

  /** The control-flow graph, with its domains after each pass. */
  flowGraph(request: P.Input, options?: CallOptions): Promise<P.FlowGraphResult> {
    return this.request("flowGraph", request, options);
  }

  /** Sets and maps as inequalities and constraint matrices. */
  describe(request: P.DescribeRequest, options?: CallOptions): Promise<P.DescribeResult> {
    return this.request("describe", request, options);
  }

  /** Whether two sets or maps are equal, and a counterexample if not. */
  compare(request: P.CompareRequest, options?: CallOptions): Promise<P.CompareResult> {
    return this.request("compare", request, options);
  }

  /** Runs both orders on seeded data: whether they agree, their cache misses and their times. */
  run(request: P.RunRequest, options?: CallOptions): Promise<P.RunResult> {
    return this.request("run", request, options);
  }

  /** The misses or the time of the new order alone. */
  measure(request: P.MeasureRequest, options?: CallOptions): Promise<P.MeasureResult> {
    return this.request("measure", request, options);
  }

  /** Searches loop orders and tile sizes for the script that costs least. */
  tune(request: P.TuneRequest, options?: CallOptions): Promise<P.TuneResult> {
    return tune(this, request, options);
  }
}

/** Whether a call rejected because it was replaced, stopped, or aborted with no reason of its own. */
export function isCancelled(error: unknown): boolean {
  return error instanceof DOMException && error.name === "AbortError";
}
