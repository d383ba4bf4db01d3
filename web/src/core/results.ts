/**
 * Derives the engine's results from the state: the script's outline, the analysis, the plot, and last the code,
 * which is slowest. One chain of requests runs at a time, and the next starts from the newest state, so a drag skips
 * the states that it passed through.
 */

import { signal } from "@preact/signals-core";
import {
  type AnalyzeResult,
  type Diagnostic,
  type Input,
  type Operations,
  type Plot,
  parseCache,
  type Region,
} from "../../../wasm_bindings/src/index.ts";
import { anchorAt, hasScript, locate, refusal } from "./anchor.ts";
import { messageOf } from "./diagnostics.ts";
import type { Outline } from "./script.ts";
import { type Anchor, inputOf, type State, viewOption } from "./state.ts";
import type { Store } from "./store.ts";
import { replaces } from "./text-edit.ts";

/** Sends one request. Bad input is a result; only a failure of the engine itself, or `signal`, rejects. */
export type Ask = <Op extends keyof Operations>(
  op: Op,
  request: Operations[Op][0],
  signal?: AbortSignal,
) => Promise<Operations[Op][1]>;

/** A region and its plot, always of the same input. An illegal script has a picture too. */
export interface Picture {
  /** Send this with further requests (`offers`, `flowGraph`), so that their ids agree with `region`. */
  readonly input: Input;
  readonly analysis: AnalyzeResult;
  /** The region on show. It is the same object while only parameter values change. It has no code. */
  readonly region: Region;
  /** Absent if the points could not be enumerated; `plotProblem` then says why. */
  readonly plot?: Plot;
  readonly plotProblem?: string;
}

/** The generated loop nest of a picture's region. */
export interface Code {
  readonly input: Input;
  readonly emit: "c" | "openmp";
  readonly lines: NonNullable<Region["codeLines"]>;
  readonly problem?: Diagnostic;
}

export interface Latest {
  readonly input: Input;
  readonly analysis: AnalyzeResult;
  readonly anchor?: Anchor;
  /** Whether the region that the steps were written for is gone. `analysis` then refuses them. */
  readonly lost?: boolean;
}

export interface Results {
  /** The last good picture, which stays while the input is broken. */
  readonly picture?: Picture;
  /** Whether the input has an error, so that `picture` is of an earlier state. */
  readonly stale: boolean;
  /** The newest analysis, good or not, and what it is of. */
  readonly latest?: Latest;
  /** It comes before the analysis, so that a step which takes long can be switched off meanwhile. */
  readonly outline?: Outline;
  /** The last code generated. It is current if its `input` is the picture's. */
  readonly code?: Code;
  readonly busy: boolean;
  /** Why the engine gave no answer: it was stopped, timed out or could not be loaded. */
  readonly failure?: string;
}

/** Work on an input that has since changed is given this long to end by itself, in milliseconds. */
const patience = 1_500;
const superseded = new DOMException("The input has changed.", "AbortError");

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
const firstError = (diagnostics: Diagnostic[]) => diagnostics.find((d) => d.severity === "error");
const emitOf = (state: State) => (viewOption(state, "code.openmp", false) ? "openmp" : "c");

/** Whether a result for `input` is true of the state, or the engine has yet to catch up. */
export function isCurrent(input: Input | undefined, state: State): boolean {
  return same(input, inputOf(state));
}

export async function outlineOf(steps: string, ask: Ask, signal?: AbortSignal): Promise<Outline> {
  return { steps, entries: steps === "" ? [] : (await ask("outline", { steps }, signal)).entries };
}

/** A plot has few points, so misses are shown in the toy cache until the user chooses another. */
function plotSettingsOf(state: State) {
  const wanted = state.view["plot.colour"] === "misses";
  return {
    parameters: state.parameters,
    cache: wanted ? parseCache(viewOption(state, "run.cache", "toy")) : undefined,
  };
}

export class Deriver {
  readonly results = signal<Results>({ stale: false, busy: false });
  readonly #state: Store;
  readonly #ask: Ask;
  #running: AbortController | undefined;
  /** The state's input when the running stage began. */
  #input: Input | undefined;
  /** The settings that the picture's plot was asked with. */
  #plotted: ReturnType<typeof plotSettingsOf> | undefined;
  /** The work that failed last, which is not tried again until the state changes. */
  #failed: string | undefined;
  /** While the steps have no anchor: the state in which they were written. */
  #unanchored: State | undefined;
  #impatience: ReturnType<typeof setTimeout> | undefined;

  constructor(state: Store, ask: Ask) {
    this.#state = state;
    this.#ask = ask;
  }

  /** Brings the results up to date with the state. */
  refresh(): void {
    const state = this.#state.value;
    if (state.anchor || !hasScript(state)) this.#unanchored = undefined;
    else if (this.#state.cause === "reset" || (this.#unanchored ?? state).source === state.source) {
      this.#unanchored = state;
    }
    if (this.#running) {
      if (this.#impatience === undefined && !isCurrent(this.#input, this.#state.value)) {
        this.#impatience = setTimeout(() => this.#running?.abort(superseded), patience);
      }
      return;
    }
    if (this.#failed === this.#work()) return;
    if (!this.#nextStage() && this.results.value.failure === undefined) return;
    this.#running = new AbortController();
    void this.#run(this.#running.signal);
  }

  retry(): void {
    this.#failed = undefined;
    this.refresh();
  }

  stop(): void {
    this.#running?.abort();
  }

  /** Drops what was derived, so that one document's picture never stands in for another's. */
  forget(): void {
    this.#failed = undefined;
    this.#running?.abort(superseded);
    this.results.value = { stale: false, busy: this.results.value.busy };
  }

  #publish(change: Partial<Results>): void {
    this.results.value = { ...this.results.value, ...change };
  }

  #work(): string {
    const state = this.#state.value;
    return JSON.stringify([inputOf(state), plotSettingsOf(state), emitOf(state)]);
  }

  async #run(signal: AbortSignal): Promise<void> {
    let work = this.#work();
    let ending: Partial<Results> = {};
    this.#failed = undefined;
    this.#input = inputOf(this.#state.value);
    this.#publish({ busy: true, failure: undefined });
    try {
      for (let stage = this.#nextStage(); stage; stage = this.#nextStage()) {
        work = this.#work();
        this.#input = inputOf(this.#state.value);
        await stage(signal).finally(() => {
          clearTimeout(this.#impatience);
          this.#impatience = undefined;
        });
      }
    } catch (error) {
      if (signal.reason !== superseded) {
        this.#failed = signal.aborted ? this.#work() : work;
        ending = {
          stale: !isCurrent(this.results.value.picture?.input, this.#state.value),
          failure: signal.aborted ? "Stopped." : messageOf(error),
        };
      }
    }
    this.#running = undefined;
    this.#publish({ ...ending, busy: false });
    this.refresh();
  }

  #nextStage(): ((signal: AbortSignal) => Promise<void>) | undefined {
    const state = this.#state.value;
    const input = inputOf(state);
    const { latest, picture, code, outline } = this.results.value;
    if (outline?.steps !== state.steps) {
      return async (signal) => this.#publish({ outline: await outlineOf(state.steps, this.#ask, signal) });
    }
    const written = this.#unanchored;
    if (written && written.source !== state.source) return (signal) => this.#anchorLate(written, signal);
    if (!same(latest?.input, input) || !same(latest?.anchor, state.anchor)) {
      return (signal) => this.#analyze(state, signal);
    }
    if (!picture) return undefined;
    if (!same(this.#plotted, plotSettingsOf(state))) return (signal) => this.#plot(picture, {}, signal);
    if (this.results.value.stale && picture.input === latest?.input) {
      return async () => this.#publish({ stale: false });
    }
    const emit = emitOf(state);
    const current = code?.input === picture.input && code.emit === emit;
    if (picture.region.legal && !current) return (signal) => this.#generate(picture.input, emit, signal);
    return undefined;
  }

  #survey(input: Input, signal: AbortSignal): Promise<AnalyzeResult> {
    return this.#ask("analyze", { ...input, steps: "", region: 1, code: false }, signal);
  }

  /** For a source that was edited before the engine had said which region the steps were for. */
  async #anchorLate(written: State, signal: AbortSignal): Promise<void> {
    const analysis = await this.#survey(inputOf(written), signal);
    if (written !== this.#unanchored) return;
    this.#unanchored = undefined;
    this.#anchor(written, analysis, written.options.region - 1);
  }

  /** Ties the steps to a region of `analysed`, unless the user has since tied them elsewhere. */
  #anchor(analysed: State, analysis: AnalyzeResult, index: number): void {
    const now = this.#state.value;
    const { options } = now;
    if (now.anchor?.functions !== analysed.anchor?.functions || options.region !== analysed.options.region)
      return;
    const anchor = anchorAt({ source: analysed.source, analysis }, index, now.source);
    if (!anchor || !hasScript(now) || (same(anchor, now.anchor) && options.region === index + 1)) return;
    this.#state.amend({
      anchor,
      options: options.region === index + 1 ? options : { ...options, region: index + 1 },
    });
  }

  /**
   * Goes to the first region when an edit has taken away the chosen one, and no steps wait for it. After a small
   * edit that left a mistake, the choice stays, since mending that will bring the region back.
   */
  #fallsBack(analysed: State, { diagnostics }: AnalyzeResult): boolean {
    const shown = this.results.value.picture?.input;
    if (!shown || hasScript(analysed)) return false;
    const isAnother = replaces(shown.source, analysed.source);
    if (diagnostics.some(({ source }) => source) && !isAnother) return false;
    const { options } = this.#state.value;
    // The steps of the other regions stay with the draft of the program that was replaced.
    const change = { options: { ...options, region: 1 }, ...(isAnother && { parked: undefined }) };
    if (options === analysed.options) this.#state.amend(change);
    return true;
  }

  async #analyze(state: State, signal: AbortSignal): Promise<void> {
    const input = inputOf(state);
    let analysis = await this.#ask("analyze", { ...input, code: false }, signal);
    if (analysis.diagnostics.some(({ code }) => code === "unknown-region")) {
      const found = await this.#survey(input, signal);
      if (this.#fallsBack(state, found)) return;
      analysis = { ...analysis, regions: found.regions };
    }
    const survey = { source: state.source, analysis };
    const asked = state.options.region - 1;
    let { anchor } = state;
    if (analysis.regions.length > 0 && hasScript(state)) {
      const index = anchor ? locate(anchor, survey).index : asked;
      if (index === undefined) return this.#refuse(state, anchor as Anchor, signal);
      this.#anchor(state, analysis, index);
      // The steps went to another region, so this analysis is dropped, and the next has the new number.
      if (index !== asked) return;
      anchor = anchorAt(survey, index, state.source);
    }
    const latest = { input, analysis, anchor };
    const region = analysis.regions[asked];
    const shown = this.results.value.picture?.input;
    // A half-typed step leaves the original order; the last picture of the same region is calmer.
    const badStep = analysis.status === 2 && shown?.source === input.source && shown.region === input.region;
    if (!region || badStep) this.#publish({ latest, stale: true });
    else await this.#plot({ input, analysis, region }, { latest, stale: false }, signal);
  }

  async #refuse(state: State, anchor: Anchor, signal: AbortSignal): Promise<void> {
    const input = inputOf(state);
    const analysis = refusal(anchor, state.source, await this.#survey(input, signal));
    this.#publish({ latest: { input, analysis, anchor, lost: true }, stale: true });
  }

  async #plot({ input, analysis, region }: Picture, also: Partial<Results>, signal: AbortSignal) {
    const settings = plotSettingsOf(this.#state.value);
    const { parameters, cache } = settings;
    const known = [...region.parameters, ...region.tileSizes];
    const request = {
      ...input,
      ...(analysis.status === 2 && { steps: "" }),
      cache,
      parameters: Object.fromEntries(Object.entries(parameters).filter(([name]) => known.includes(name))),
    };
    const { plot, diagnostics } = await this.#ask("plot", request, signal);
    const plotProblem = plot ? undefined : (firstError(diagnostics)?.message ?? "There is nothing to draw.");
    this.#plotted = settings;
    this.#publish({ ...also, picture: { input, analysis, region, plot, plotProblem } });
  }

  async #generate(input: Input, emit: Code["emit"], signal: AbortSignal): Promise<void> {
    const { regions, diagnostics } = await this.#ask("analyze", { ...input, emit }, signal);
    const lines = regions?.[(input.region ?? 1) - 1]?.codeLines;
    const problem = lines ? undefined : firstError(diagnostics);
    this.#publish({ code: { input, emit, lines: lines ?? [], problem } });
  }
}
