/** What the host needs from whatever runs the two modules: a worker with wasm, or native programs. */

import type { Progress } from "./protocol.js";

/** `engine` does the reasoning; `llvm` turns IR into a JSON Program. Both take and return JSON text. */
export type ModuleName = "engine" | "llvm";

export type ModuleProgress =
  /** `total` is absent when the server does not tell the unpacked size. */
  | { state: "downloading"; loaded: number; total?: number }
  /** The server is still building the module. Requests that need it wait. */
  | { state: "building" };

export interface Backend {
  /** Makes a module ready for `call`, or rejects with a sentence for the user. */
  load(module: ModuleName, report: (progress: ModuleProgress) => void): Promise<void>;
  /** One call at a time. Rejects if the module crashes. */
  call(module: ModuleName, request: string, report?: (progress: Progress) => void): Promise<string>;
  /** Ends the running call, which need never settle. The next call starts afresh. */
  end(): void;
}
