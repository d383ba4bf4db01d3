/** The package's entry in a browser. Bundlers find its files through the URLs written out below. */

import { hostWith } from "./browser-backend.js";
import type { ClientOptions, Engine, EngineHost } from "./index.js";

export * from "./index.js";

/** A worker of its own, for any number of clients. */
export function createHost(): EngineHost {
  // Without `no-inline`, Vite turns a small file into a data: URL, which a strict policy refuses.
  return hostWith({
    worker: new URL("../../dist/wasm/worker.js?no-inline", import.meta.url),
    engine: {
      script: new URL("../../dist/wasm/engine.js?no-inline", import.meta.url),
      wasm: new URL("../../dist/wasm/engine.wasm?no-inline", import.meta.url),
    },
    llvm: {
      script: new URL("../../dist/wasm/llvm.js?no-inline", import.meta.url),
      wasm: new URL("../../dist/wasm/llvm.wasm?no-inline", import.meta.url),
    },
  });
}

let shared: EngineHost | undefined;

/** An engine on the worker that all such engines share. */
export function createEngine(options?: ClientOptions): Engine {
  shared ??= createHost();
  return shared.client(options);
}
