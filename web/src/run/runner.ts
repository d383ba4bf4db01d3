/** A session's runs and searches. They have a worker of their own, so that editing goes on beside them. */

import { isCancelled } from "../../../wasm_bindings/src/api.ts";
import { hostAt } from "../../../wasm_bindings/src/browser-backend.ts";
import type {
  Progress,
  RunRequest,
  RunResult,
  Trial,
  TuneRequest,
  TuneResult,
} from "../../../wasm_bindings/src/protocol.ts";
import { Cell } from "../core/cell.ts";
import { siteUrl } from "../core/engine.ts";
import type { Session } from "../core/session.ts";

export interface Measurements {
  /** Set while something runs. */
  readonly progress?: Progress | { stage: "compiling" };
  readonly stopped?: boolean;
  /** Each with its request, to tell when it is out of date. */
  readonly run?: { readonly request: RunRequest; readonly result: RunResult };
  readonly tune?: { readonly request: TuneRequest; readonly result?: TuneResult; readonly trials: Trial[] };
}

const host = hostAt(new URL("wasm/", siteUrl));
const runners = new WeakMap<Session, Runner>();

export class Runner {
  /** It outlives its panel, so that a look at another tab loses nothing. */
  static of(session: Session): Runner {
    const runner = runners.get(session) ?? new Runner();
    runners.set(session, runner);
    return runner;
  }

  readonly measurements = new Cell<Measurements>({});
  readonly #engine = host.client({ timeout: Number.POSITIVE_INFINITY });

  run(request: RunRequest): Promise<void> {
    return this.#work({}, async () => {
      const result = await this.#engine.run(request, {
        onProgress: (progress) => this.#publish({ progress }),
      });
      this.#publish({ run: { request, result } });
    });
  }

  tune(request: TuneRequest): Promise<void> {
    return this.#work({ tune: { request, trials: [] } }, async () => {
      const onProgress = (progress: Progress) => {
        if (progress.stage === "tuning")
          this.#publish({ progress, tune: { request, trials: progress.trials } });
      };
      const result = await this.#engine.tune(request, { onProgress });
      this.#publish({ tune: { request, result, trials: result.trials } });
    });
  }

  stop(): void {
    this.#engine.stop();
  }

  #publish(change: Measurements): void {
    this.measurements.set({ ...this.measurements.value, ...change });
  }

  async #work(start: Measurements, work: () => Promise<void>): Promise<void> {
    this.measurements.set({ ...start, progress: { stage: "compiling" } });
    try {
      await work();
    } catch (error) {
      if (!isCancelled(error)) throw error;
      this.#publish({ stopped: true });
    } finally {
      this.#publish({ progress: undefined });
    }
  }
}
