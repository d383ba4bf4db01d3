/** Runs an Emscripten module inside a worker. This is the one place that touches wasm memory. */

import { messageOf } from "../failures.js";

export interface Call {
  /** The URL of the module's JavaScript. */
  script: string;
  code: WebAssembly.Module;
  request: string;
}

export type Reply = { result: string } | { error: string };

interface Instance {
  /** The result belongs to the module, and lasts until the next call. */
  _polyplay_request(request: number): number;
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

/** After an error the instance is unusable, and the host ends this worker. */
export async function answer(call: Call): Promise<Reply> {
  lastComplaint = "";
  try {
    const instance = instances.get(call.script) ?? (await instantiate(call));
    instances.set(call.script, instance);
    const request = instance.stringToNewUTF8(call.request);
    if (request === 0) return { error: "out of memory" };
    const result = instance.UTF8ToString(instance._polyplay_request(request));
    instance._free(request);
    return { result };
  } catch (error) {
    return { error: lastComplaint || messageOf(error) };
  }
}
