/** A view's own request to the engine: asked once for each key, and dropped when the key changes. */

import type { ReactiveControllerHost } from "lit";
import { messageOf } from "../../../wasm_bindings/src/failures.ts";
import type { Result } from "../../../wasm_bindings/src/protocol.ts";

/** Neither field is set while the answer is awaited. */
export interface Answer<T> {
  value?: T;
  problem?: string;
}

export class Query<T> {
  readonly #host: ReactiveControllerHost;
  #key: unknown;
  #answer: Answer<T> = {};
  #running: AbortController | undefined;

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
    host.addController({
      hostDisconnected: () => {
        if (this.#answer.value === undefined) this.#key = undefined;
        this.#running?.abort();
      },
    });
  }

  answer(key: unknown, ask: (signal: AbortSignal) => Promise<T>): Answer<T> {
    if (key === this.#key) return this.#answer;
    this.#running?.abort();
    this.#running = new AbortController();
    const { signal } = this.#running;
    const settle = (answer: Answer<T>) => {
      if (signal.aborted) return;
      this.#answer = answer;
      this.#host.requestUpdate();
    };
    this.#key = key;
    this.#answer = {};
    ask(signal).then(
      (value) => settle({ value }),
      (error) => settle({ problem: messageOf(error) }),
    );
    return this.#answer;
  }
}

/** The part of a result that a view asked for. Without it, throws the engine's reason. */
export function required<T>({ diagnostics }: Result, part: T | undefined): T {
  if (part !== undefined) return part;
  const reason = diagnostics.find(({ severity }) => severity === "error") ?? diagnostics[0];
  throw new Error(reason?.message ?? "The engine gave no answer.");
}
