/** The package's entry in Node. */

import { EngineHost } from "./host.js";
import type { ClientOptions, Engine } from "./index.js";
import { NodeBackend } from "./node-backend.js";

export * from "./index.js";

/** A worker of its own, for any number of clients. An idle worker does not keep Node running. */
export function createHost(): EngineHost {
  return new EngineHost(new NodeBackend());
}

let shared: EngineHost | undefined;

/** An engine on the worker that all such engines share. */
export function createEngine(options?: ClientOptions): Engine {
  shared ??= createHost();
  return shared.client(options);
}
