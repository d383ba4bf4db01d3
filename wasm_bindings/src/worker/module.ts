/** Runs an Emscripten module inside a worker. This is the one place that touches wasm memory. */

import { messageOf } from "../failures.js";
import type { Progress } from "../protocol.js";
import { execute } from "../run/execute.js";
import type { SimulatorPort } from "../run/simulate.js";

export interface Call {
  /** The URL of the module's JavaScript. */
  script: string;
  code: WebAssembly.Module;
  request: string;
  runsKernels: boolean;
}

export type Reply = { result: string } | { error: string; started: boolean };

export type Message = Reply | { progress: Progress };

export interface Instance {
  /** The result belongs to the module, and lasts until the next call. */
  _polyplay_request(request: number): number;
  _polyplay_feed(addresses: number, count: number): number;
  _malloc(bytes: number): number;
  _free(pointer: number): void;
  stringToNewUTF8(text: string): number;
  UTF8ToString(pointer: number): string;
}

type Factory = (options: {
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): object;
  locateFile(name: string): string;
  printErr(line: string): void;
}) => Promise<Instance>;

interface Loaded {
  instance: Instance;
  memory: WebAssembly.Memory;
  exports: WebAssembly.Exports;
}

/** Wasm memory never shrinks, and a failed allocation may leak. An instance that has grown past this is replaced. */
const keptBytes = 400 * 2 ** 20;

const modules = new Map<string, Loaded>();
let lastComplaint = "";

export async function instantiate({ script, code }: Pick<Call, "script" | "code">): Promise<Loaded> {
  const create: Factory = (await import(/* @vite-ignore */ script)).default;
  return new Promise((resolve, reject) => {
    // Newer versions of Emscripten export no views of the memory, and the name of the memory is minified.
    let memory: WebAssembly.Memory;
    let exports: WebAssembly.Exports;
    create({
      instantiateWasm(imports, done) {
        WebAssembly.instantiate(code, imports)
          .then((wasm) => {
            exports = wasm.exports;
            [memory] = Object.values(exports).filter((each) => each instanceof WebAssembly.Memory);
            done(wasm);
          })
          .catch(reject);
        return {};
      },
      locateFile: (name) => name,
      printErr: (line) => {
        lastComplaint = line;
      },
    }).then((instance) => resolve({ instance, memory, exports }), reject);
  });
}

export function ask(instance: Instance, text: string): string {
  const request = instance.stringToNewUTF8(text);
  if (request === 0) throw new Error("out of memory");
  const result = instance.UTF8ToString(instance._polyplay_request(request));
  instance._free(request);
  return result;
}

function simulatorIn({ instance, memory }: Loaded): SimulatorPort {
  return {
    ask: (request) => JSON.parse(ask(instance, JSON.stringify(request))),
    feed(trace) {
      const copy = instance._malloc(trace.length + 1);
      // `malloc` may grow the memory, which detaches every earlier view of it.
      if (copy !== 0) new Uint8Array(memory.buffer).set(trace, copy);
      if (copy === 0 || !instance._polyplay_feed(copy, trace.length / 4)) throw new Error("out of memory");
      instance._free(copy);
    },
  };
}

/** After an error the instance is unusable, and the host ends this worker. */
export async function answer(call: Call, post: (message: Message) => void): Promise<Reply> {
  lastComplaint = "";
  let module = modules.get(call.script);
  try {
    module ??= await instantiate(call);
    modules.set(call.script, module);
    let result = ask(module.instance, call.request);
    if (call.runsKernels) {
      const report = (progress: Progress) => post({ progress });
      const [request, plan] = [JSON.parse(call.request), JSON.parse(result)];
      result = JSON.stringify(await execute(request, plan, simulatorIn(module), report));
    }
    if (module.memory.buffer.byteLength > keptBytes) modules.delete(call.script);
    return { result };
  } catch (error) {
    return { error: lastComplaint || messageOf(error), started: module !== undefined };
  }
}
