/** A view's own request to the engine, as a Lit task that runs once for each key. */

import { Task } from "@lit/task";
import type { ReactiveControllerHost } from "lit";
import type { Result } from "../../../wasm_bindings/src/index.ts";
import { messageOf } from "../core/diagnostics.ts";

/** Neither field is set while the answer is awaited. */
export interface Answer<T> {
  value?: T;
  problem?: string;
}

type Ask<T> = (signal: AbortSignal) => Promise<T>;

export class Query<T> extends Task<[Ask<T>], Answer<T>> {
  #key: unknown;

  constructor(host: ReactiveControllerHost) {
    super(host, { autoRun: false, task: async ([ask], { signal }) => ({ value: await ask(signal) }) });
  }

  /** A view that is out of sight must not keep the engine busy. It asks again when it returns. */
  hostDisconnected(): void {
    if (!this.render({ complete: () => true })) this.#key = undefined;
    this.abort();
  }

  answer(key: unknown, ask: Ask<T>): Answer<T> {
    if (key !== this.#key) void this.run([ask]);
    this.#key = key;
    return (
      this.render({ complete: (answer) => answer, error: (error) => ({ problem: messageOf(error) }) }) ?? {}
    );
  }
}

/** The part of a result that a view asked for. Without it, throws the engine's reason. */
export function required<T>({ diagnostics }: Result, part: T | undefined): T {
  if (part !== undefined) return part;
  const reason = diagnostics.find(({ severity }) => severity === "error") ?? diagnostics[0];
  throw new Error(reason?.message ?? "The engine gave no answer.");
}
