/** Keeps a view's own request to the engine in step with its key, and the last answer while the next is awaited. */

import type { ReactiveElement } from "lit";
import { messageOf } from "./parts.ts";

export class Answer<T> {
  value: T | undefined;
  failure: string | undefined;
  pending = false;
  readonly #host: ReactiveElement;
  #key: unknown[] = [];
  #request: AbortController | undefined;

  constructor(host: ReactiveElement) {
    this.#host = host;
    host.addController({ hostDisconnected: () => this.#drop() });
  }

  #drop(): void {
    this.#request?.abort();
    this.#key = [];
  }

  follow(key: unknown[], ask: (signal: AbortSignal) => Promise<T>): void {
    if (key.every((part, index) => part === this.#key[index])) return;
    this.#drop();
    this.#key = key;
    this.#request = new AbortController();
    this.pending = true;
    const { signal } = this.#request;
    const settle = (value: T | undefined, failure?: string) => {
      if (signal.aborted) return;
      Object.assign(this, { value, failure, pending: false });
      this.#host.requestUpdate();
    };
    ask(signal).then(settle, (error) => settle(undefined, messageOf(error)));
  }
}
