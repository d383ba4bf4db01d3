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
}

export type Reply = { result: string } | { error: string };

export type Message = Reply | { progress: Progress };

export interface Instance {
  /** The result belongs to the module, and lasts until the next call. */
  _polyplay_request(request: number): number;
  _polyplay_feed(addresses: number, count: number): number;
  _malloc(bytes: number): number;
  HEAPU8: Uint8Array;
  _free(pointer: number): void;
  stringToNewUTF8(text: string): number;
  UTF8ToString(pointer: number): string;
}

type Factory = (options: {
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): object;
  locateFile(name: string): string;
  printErr(line: string): void;
}) => Promise<Instance>;

const instances = new Map<string, Instance>();
let lastComplaint = "";

async function instantiate({ script, code }: Call): Promise<Instance> {
  const create: Factory = (await import(/* @vite-ignore */ script)).default;
  return new Promise((resolve, reject) => {
    create({
      instantiateWasm(imports, done) {
        WebAssembly.instantiate(code, imports).then(done).catch(reject);
        return {};
      },
      locateFile: (name) => name,
      printErr: (line) => {
        lastComplaint = line;
      },
    }).then(resolve, reject);
  });
}

export function ask(instance: Instance, text: string): string {
  const request = instance.stringToNewUTF8(text);
  if (request === 0) throw new Error("out of memory");
  const result = instance.UTF8ToString(instance._polyplay_request(request));
  instance._free(request);
  return result;
}

function simulatorIn(instance: Instance): SimulatorPort {
  return {
    ask: (request) => JSON.parse(ask(instance, JSON.stringify(request))),
    feed(trace) {
      const copy = instance._malloc(trace.length + 1);
      if (copy !== 0) instance.HEAPU8.set(trace, copy);
      if (copy === 0 || !instance._polyplay_feed(copy, trace.length / 4)) throw new Error("out of memory");
      instance._free(copy);
    },
  };
}

/** After an error the instance is unusable, and the host ends this worker. */
export async function answer(call: Call, post: (message: Message) => void): Promise<Reply> {
  lastComplaint = "";
  try {
    const instance = instances.get(call.script) ?? (await instantiate(call));
    instances.set(call.script, instance);
    const result = ask(instance, call.request);
    const request = JSON.parse(call.request);
    if (request.op !== "run" && request.op !== "measure") return { result };
    // The engine has only compiled the kernels.
    const report = (progress: Progress) => post({ progress });
    return {
      result: JSON.stringify(await execute(request, JSON.parse(result), simulatorIn(instance), report)),
    };
  } catch (error) {
    return { error: lastComplaint || messageOf(error) };
  }
}
