/**
 * The browser's backend. The page downloads and compiles each module once and hands it to the
 * worker, so that a restart needs no download and a slow network never counts as a time-out.
 */

import {
  type Backend,
  type CallDetails,
  MissingCode,
  type ModuleName,
  type ModuleProgress,
  StartFailure,
} from "./backend.js";
import { messageOf } from "./failures.js";
import { EngineHost } from "./host.js";
import type { Call, Message } from "./worker/module.js";

/** `starter` is a part of the engine that serves until it traps; see scripts/starter.ts. */
export type Assets = { worker: URL; starter?: URL } & Record<ModuleName, { script: URL; wasm: URL }>;

const titles = { engine: "The engine", llvm: "The LLVM module" };
const retryMilliseconds = 5_000;
const noWorker = "its worker did not load. Check the connection, and the page's Content-Security-Policy.";

const startFailure = (module: ModuleName, cause: string) =>
  new StartFailure(`${titles[module]} could not be started: ${cause}`);

/** `npm start` answers 503 with this header for a module that it is still building. */
const isBuilding = (response: Response) =>
  response.status === 503 && response.headers.has("Polyplay-Building");

async function download(url: URL, report: (progress: ModuleProgress) => void): Promise<ArrayBuffer> {
  let response = await fetch(url);
  while (isBuilding(response)) {
    report({ state: "building" });
    await new Promise((resolve) => setTimeout(resolve, retryMilliseconds));
    response = await fetch(url);
  }
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);

  // The length of a compressed body says nothing of the bytes that are counted here. Another origin
  // hides the encoding, which then shows only when the count passes the length.
  const length = response.headers.has("Content-Encoding")
    ? 0
    : Number(response.headers.get("Content-Length"));
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      loaded += chunk.length;
      report({ state: "downloading", loaded, total: loaded <= length ? length : undefined });
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

class BrowserBackend implements Backend {
  private readonly code = new Map<ModuleName, WebAssembly.Module>();
  private worker?: Worker;
  private workerUrl?: string;

  private starter?: URL;

  constructor(private readonly assets: Assets) {
    this.starter = assets.starter;
  }

  async load(module: ModuleName, report: (progress: ModuleProgress) => void) {
    try {
      const url = (module === "engine" && this.starter) || this.assets[module].wasm;
      this.code.set(module, await WebAssembly.compile(await download(url, report)));
    } catch (error) {
      throw new Error(`${titles[module]} could not be loaded: ${messageOf(error)}`);
    }
  }

  call(module: ModuleName, request: string, { runsKernels, report }: CallDetails): Promise<string> {
    return new Promise((resolve, reject) => {
      this.worker ??= this.start(module);
      this.worker.onmessage = ({ data }: MessageEvent<Message>) => {
        if ("progress" in data) report(data.progress);
        else if ("result" in data) resolve(data.result);
        else reject(data.started ? this.crash(module, data.error) : startFailure(module, data.error));
      };
      this.worker.onerror = (event) => {
        event.preventDefault();
        // A script that could not be fetched gives a bare event.
        reject(event.message ? new Error(event.message) : startFailure(module, noWorker));
      };
      const code = this.code.get(module) as WebAssembly.Module;
      this.worker.postMessage({
        script: this.assets[module].script.href,
        code,
        request,
        runsKernels,
      } satisfies Call);
    });
  }

  private crash(module: ModuleName, message: string): Error {
    if (module !== "engine" || !this.starter) return new Error(message);
    this.starter = undefined;
    return new MissingCode(message);
  }

  end() {
    this.worker?.terminate();
    this.worker = undefined;
  }

  /** A worker's own script must have the page's origin, but it may import from any. */
  private start(module: ModuleName): Worker {
    const { href, origin } = this.assets.worker;
    const script = `import ${JSON.stringify(href)};`;
    // A sandboxed frame has no origin, and so cannot start a module worker from a blob.
    this.workerUrl ??=
      origin === self.origin
        ? href
        : self.origin === "null"
          ? `data:text/javascript,${encodeURIComponent(script)}`
          : URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    try {
      return new Worker(this.workerUrl, { type: "module" });
    } catch {
      throw startFailure(module, noWorker);
    }
  }
}

export function hostWith(assets: Assets): EngineHost {
  return new EngineHost(new BrowserBackend(assets));
}

/** In a browser, a host whose files are a copy of dist/wasm at `folder`, a URL that ends in a slash. */
export function createHostAt(folder: URL): EngineHost {
  const module = (name: ModuleName) => ({
    script: new URL(`${name}.js`, folder),
    wasm: new URL(`${name}.wasm`, folder),
  });
  return hostWith({
    worker: new URL("worker.js", folder),
    starter: new URL("starter.wasm", folder),
    engine: module("engine"),
    llvm: module("llvm"),
  });
}
