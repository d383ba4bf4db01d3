/** Node's backend: the same wasm as the page's, in a worker thread, unless a native program is named. */

import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import { type Backend, type CallDetails, type ModuleName, StartFailure } from "./backend.js";
import { NativeProgram } from "./native-program.js";
import type { Call, Message, Reply } from "./worker/module.js";

// This file and its bundle in dist/node both lie two folders below the package's root.
export const dist = new URL("../../dist/", import.meta.url);
const nativeSettings = { engine: "POLYPLAY_ENGINE", llvm: "POLYPLAY_LLVM" };

export class NodeBackend implements Backend {
  private readonly modules = new Map<ModuleName, WebAssembly.Module | NativeProgram>();
  private worker?: Worker;

  async load(module: ModuleName) {
    const native = process.env[nativeSettings[module]];
    if (native) {
      this.modules.set(module, await NativeProgram.at(native, nativeSettings[module]));
      return;
    }
    const bytes = await readFile(new URL(`wasm/${module}.wasm`, dist)).catch(() => {
      throw new Error(`\`${module}.wasm\` is not built; run \`npm run build\`.`);
    });
    this.modules.set(module, await WebAssembly.compile(bytes));
  }

  async call(module: ModuleName, request: string, { runsKernels, report }: CallDetails): Promise<string> {
    const code = this.modules.get(module) as WebAssembly.Module | NativeProgram;
    if (code instanceof NativeProgram) return code.call(request);

    // The caller's flags, such as --input-type, are not meant for this worker.
    this.worker ??= new Worker(new URL("node/worker.js", dist), { execArgv: [] });
    const worker = this.worker;
    const reply = await new Promise<Reply>((resolve, reject) => {
      const receive = (message: Message) =>
        "progress" in message ? report(message.progress) : resolve(message);
      worker.removeAllListeners("error").removeAllListeners("message");
      worker.once("error", reject).on("message", receive).ref();
      worker.postMessage({
        script: new URL(`wasm/${module}.js`, dist).href,
        code,
        request,
        runsKernels,
      } satisfies Call);
    });
    worker.unref();
    if ("result" in reply) return reply.result;
    throw reply.started
      ? new Error(reply.error)
      : new StartFailure(`\`${module}.wasm\` could not be started: ${reply.error}`);
  }

  end() {
    void this.worker?.terminate();
    this.worker = undefined;
    for (const module of this.modules.values()) if (module instanceof NativeProgram) module.end();
  }
}
