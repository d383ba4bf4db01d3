/** What the host needs from whatever runs the two modules: a worker with wasm, or native programs. */

import type { Progress } from "./protocol.js";

/** `engine` does the reasoning; `llvm` turns IR into a JSON Program. Both take and return JSON text. */
export type ModuleName = "engine" | "llvm";

export type ModuleProgress =
  /** `total` is absent when the server does not tell the unpacked size. */
  | { state: "downloading"; loaded: number; total?: number }
  /** The server is still building the module. Requests that need it wait. */
  | { state: "building" };

export interface CallDetails {
  /** Whether the answer holds kernels, which the worker then runs. */
  runsKernels: boolean;
  report(progress: Progress): void;
}

/** A worker or its scripts could not be fetched, or do not fit the wasm, as after the site was updated. */
export class StartFailure extends Error {}

/** The call needs more of the engine than is loaded. The next `load` brings all of it. */
export class MissingCode extends Error {}

export interface Backend {
  /** Makes a module ready for `call`, or rejects with a sentence for the user. */
  load(module: ModuleName, report: (progress: ModuleProgress) => void): Promise<void>;
  /** One call at a time. Rejects if the module crashes, and with a `StartFailure` if it never ran. */
  call(module: ModuleName, request: string, details: CallDetails): Promise<string>;
  /** Ends the running call, which need never settle. The next call starts afresh. */
  end(): void;
}
