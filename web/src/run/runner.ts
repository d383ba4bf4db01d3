/** A session's runs and searches. They have a worker of their own, so that editing goes on beside them. */

import { signal } from "@preact/signals-core";
import {
  createHostAt,
  isCancelled,
  type Progress,
  type RunRequest,
  type RunResult,
  type Trial,
  type TuneRequest,
  type TuneResult,
} from "../../../wasm_bindings/src/index.ts";
import { modulesUrl } from "../core/engine.ts";
import type { Session } from "../core/session.ts";

export interface Measurements {
  /** Set while something runs. */
  readonly progress?: Progress | { stage: "compiling" };
  readonly stopped?: boolean;
  /** Each with its request, to tell when it is out of date. */
  readonly run?: { readonly request: RunRequest; readonly result: RunResult; readonly operations?: number };
  readonly tune?: { readonly request: TuneRequest; readonly result?: TuneResult; readonly trials: Trial[] };
}

const host = createHostAt(modulesUrl);
const runners = new WeakMap<Session, Runner>();

export class Runner {
  /** It outlives its panel, so that a look at another tab loses nothing. */
  static of(session: Session): Runner {
    const runner = runners.get(session) ?? new Runner(session);
    runners.set(session, runner);
    return runner;
  }

  readonly measurements = signal<Measurements>({});
  readonly #engine = host.client({ timeout: Number.POSITIVE_INFINITY });

  /** Counts the runs and searches, and the documents, so that work for an earlier one reports nothing. */
  #turn = 0;

  constructor(session: Session) {
    session.opened.subscribe(() => {
      this.#turn++;
      this.stop();
      this.measurements.value = {};
    });
  }

  run(request: RunRequest): Promise<void> {
    return this.#work({}, async (publish) => {
      const result = await this.#engine.run(request, {
        onProgress: (progress) => publish({ progress }),
      });
      publish({ run: { request, result, operations: await this.#operations(request, result) } });
    });
  }

  tune(request: TuneRequest): Promise<void> {
    return this.#work({ tune: { request, trials: [] } }, async (publish) => {
      const onProgress = (progress: Progress) => {
        if (progress.stage === "tuning") publish({ progress, tune: { request, trials: progress.trials } });
      };
      const result = await this.#engine.tune(request, { onProgress });
      publish({ tune: { request, result, trials: result.trials } });
    });
  }

  stop(): void {
    this.#engine.stop();
  }

  /** The floating-point operations at the sizes that ran, if the region is all of its function and has a formula. */
  async #operations(request: RunRequest, { cache, parameters = {} }: RunResult): Promise<number | undefined> {
    if (!cache) return undefined;
    const input = { ...request, code: false };
    const { regions = [], region = 1 } = await this.#engine.analyze(input);
    const own = regions[region - 1];
    if (regions.some((other) => other !== own && other.function === own.function)) return undefined;
    const sizes = Object.entries(parameters).filter(([name]) => own.parameters.includes(name));
    const counted = await this.#engine.analyze({
      ...input,
      parameters: Object.fromEntries(sizes),
      counts: true,
    });
    const value = counted.regions?.[region - 1].operations?.value;
    return value === undefined ? undefined : Number(value);
  }

  async #work(
    start: Measurements,
    work: (publish: (change: Measurements) => void) => Promise<void>,
  ): Promise<void> {
    const turn = ++this.#turn;
    const publish = (change: Measurements) => {
      if (turn === this.#turn) this.measurements.value = { ...this.measurements.value, ...change };
    };
    this.measurements.value = { ...start, progress: { stage: "compiling" } };
    try {
      await work(publish);
    } catch (error) {
      if (!isCancelled(error)) throw error;
      publish({ stopped: true });
    } finally {
      publish({ progress: undefined });
    }
  }
}
