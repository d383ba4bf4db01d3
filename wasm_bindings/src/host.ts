/**
 * Shares one backend among many clients, a request at a time.
 *
 * Running wasm can be stopped only by ending its worker, which also loses the engine's caches. So a
 * client that follows an editor keeps one waiting request for each operation, a newer one replaces
 * it, and the worker ends only on a time-out, a crash or `stop()`. The next request restarts it.
 */

import { type CallOptions, Engine, type Operation, type RequestOf, type ResultOf } from "./api.js";
import { type Backend, MissingCode, type ModuleName, type ModuleProgress, StartFailure } from "./backend.js";
import { asResultOf, crashed, timedOut, tooManyMembers, unavailable } from "./failures.js";
import type { Input, ProgramResult, Result } from "./protocol.js";
import { displayed } from "./text.js";

export type ModuleEvent = { module: ModuleName } & (ModuleProgress | { state: "ready" | "failed" });

export interface ClientOptions {
  /** A new request cancels this client's waiting request for the same operation. */
  replaceWaiting?: boolean;
  /** The default for each call, in milliseconds. */
  timeout?: number;
}

const defaultTimeout = 60_000;
/** An aborted request may run this much longer, so that a quick one leaves the caches whole. */
const abortedTimeout = 1_000;
const longestTimer = 2 ** 31 - 1;
/** The engine keeps an object's members in order, and so reads them in quadratic time. */
const mostMembers = 5_000;

/** What the LLVM module makes of IR. `function` is the program's name for the one that was asked for. */
type Lowered = ProgramResult & { function?: string };

interface Job {
  client: Client;
  operation: Operation;
  request: Partial<Input>;
  timeout: number;
  onProgress?: CallOptions["onProgress"];
  /** It waits until this module is loaded. */
  needs: ModuleName;
  cancelled: boolean;
  resolve(result: Result): void;
  reject(reason: unknown): void;
}

/** Half a surrogate pair has no UTF-8 form. Its stand-in has the same length, so offsets hold. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Cs}/gu, "\ufffd") : value;
}

function hasTooManyMembers(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  const members = Object.values(value);
  return (members.length > mostMembers && !Array.isArray(value)) || members.some(hasTooManyMembers);
}

class Client extends Engine {
  constructor(
    private readonly queue: Queue,
    readonly options: ClientOptions,
  ) {
    super();
  }

  async request<K extends Operation>(operation: K, request: RequestOf<K>, options: CallOptions = {}) {
    const { signal, timeout = this.options.timeout ?? defaultTimeout } = options;
    signal?.throwIfAborted();
    let abort = () => {};
    try {
      const result = await new Promise<Result>((resolve, reject) => {
        const job: Job = {
          client: this,
          operation,
          // A copy, so that the caller may change its object while this one waits.
          request: JSON.parse(JSON.stringify(request, wellFormed)),
          timeout,
          onProgress: options.onProgress,
          needs: "engine",
          cancelled: false,
          resolve,
          reject,
        };
        if (hasTooManyMembers(job.request)) return resolve(tooManyMembers(mostMembers));
        abort = () => this.queue.abort(job, signal?.reason);
        signal?.addEventListener("abort", abort);
        this.queue.add(job);
      });
      return asResultOf(operation, result) as ResultOf<K>;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  stop() {
    this.queue.stop((job) => job.client === this);
  }
}

function replaces(newer: Job, older: Job): boolean {
  const { client, operation } = newer;
  return client.options.replaceWaiting === true && client === older.client && operation === older.operation;
}

function cancel(job: Job, reason: unknown) {
  job.cancelled = true;
  job.reject(reason);
}

const replaced = () => new DOMException("A newer request replaced this one.", "AbortError");

class Queue {
  readonly listeners = new Set<(event: ModuleEvent) => void>();
  private readonly modules = new Map<ModuleName, "loading" | "ready">();
  private waiting: Job[] = [];
  private running?: { job: Job; timers: ReturnType<typeof setTimeout>[] };
  private lastLowered?: { request: string; result: Lowered };

  constructor(private readonly backend: Backend) {}

  add(job: Job) {
    for (const older of this.take((other) => replaces(job, other))) cancel(older, replaced());
    this.waiting.push(job);
    this.advance();
  }

  abort(job: Job, reason: unknown) {
    cancel(job, reason);
    this.take((other) => other === job);
    if (this.running?.job === job)
      this.running.timers.push(setTimeout(() => this.interrupt(), abortedTimeout));
  }

  stop(matches: (job: Job) => boolean) {
    const reason = new DOMException("The request was stopped.", "AbortError");
    for (const job of this.take(matches)) cancel(job, reason);
    if (this.running && matches(this.running.job)) {
      cancel(this.running.job, reason);
      this.interrupt();
    }
  }

  private take(matches: (job: Job) => boolean): Job[] {
    const taken = this.waiting.filter(matches);
    this.waiting = this.waiting.filter((job) => !matches(job));
    return taken;
  }

  private emit(event: ModuleEvent) {
    for (const listener of this.listeners) queueMicrotask(() => listener(event));
  }

  private async load(module: ModuleName) {
    this.modules.set(module, "loading");
    try {
      await this.backend.load(module, (progress) => this.emit({ module, ...progress }));
      this.modules.set(module, "ready");
      this.emit({ module, state: "ready" });
    } catch (error) {
      this.modules.delete(module);
      this.emit({ module, state: "failed" });
      const result: Result = { ...unavailable(error), ...(module === "llvm" && { form: "llvm" }) };
      for (const job of this.take((other) => module === "engine" || other.needs === module))
        job.resolve(result);
    }
    this.advance();
  }

  private advance() {
    if (this.waiting.length > 0 && !this.modules.has("engine")) void this.load("engine");
    for (const { needs } of this.waiting) if (!this.modules.has(needs)) void this.load(needs);
    if (this.running || this.modules.get("engine") !== "ready") return;
    const index = this.waiting.findIndex((job) => this.modules.get(job.needs) === "ready");
    if (index >= 0) void this.run(this.waiting.splice(index, 1)[0]);
  }

  private finish() {
    for (const timer of this.running?.timers ?? []) clearTimeout(timer);
    this.running = undefined;
    this.advance();
  }

  private interrupt(result?: Result) {
    if (result) this.running?.job.resolve(result);
    this.backend.end();
    this.finish();
  }

  private async run(job: Job) {
    const timers =
      job.timeout <= longestTimer
        ? [setTimeout(() => this.interrupt(timedOut(job.timeout)), job.timeout)]
        : [];
    this.running = { job, timers };
    const call = async <R>(module: ModuleName, request: string): Promise<R> => {
      const answer = await this.backend.call(module, request, {
        runsKernels: module === "engine" && (job.operation === "run" || job.operation === "measure"),
        report: (progress) => job.cancelled || job.onProgress?.(progress),
      });
      if (this.running?.job !== job) throw new Error("interrupted");
      return JSON.parse(answer);
    };
    try {
      const result = await this.answer(job, call);
      if (result) job.resolve(result);
      else this.awaitModule(job, "llvm");
      if (this.running?.job === job) this.finish();
    } catch (error) {
      if (this.running?.job !== job) return;
      if (error instanceof MissingCode) {
        this.modules.delete("engine");
        this.awaitModule(job, "engine");
        return this.interrupt();
      }
      if (!(error instanceof StartFailure)) return this.interrupt(crashed(error));
      // The next request downloads the modules again, so that they match their scripts.
      for (const [module, state] of this.modules) if (state === "ready") this.modules.delete(module);
      this.interrupt(unavailable(error));
    }
  }

  /** The engine tells the input's form; IR then goes through the LLVM module. Undefined if that is not loaded. */
  private async answer(job: Job, call: <R>(module: ModuleName, request: string) => Promise<R>) {
    const request = { ...job.request, op: job.operation };
    const first = await call<Result>("engine", JSON.stringify(request));
    if (first.form !== "llvm" || request.lowered !== undefined) return first;
    if (this.modules.get("llvm") !== "ready") return undefined;

    const lowering = JSON.stringify({
      source: request.bytes ? displayed(request.source ?? "") : request.source,
      name: request.name,
      function: request.function,
      pure: request.pure,
    });
    if (this.lastLowered?.request !== lowering) {
      this.lastLowered = { request: lowering, result: await call<Lowered>("llvm", lowering) };
    }
    const { status, diagnostics, program, function: name } = this.lastLowered.result;
    if (status !== 0) return { ...first, status, diagnostics };
    const result = await call<Result>(
      "engine",
      JSON.stringify({ ...request, function: name, lowered: program }),
    );
    return { ...result, diagnostics: [...diagnostics, ...result.diagnostics] };
  }

  /** Requests that do not need the module go ahead while it loads. */
  private awaitModule(job: Job, module: ModuleName) {
    if (this.waiting.some((newer) => replaces(newer, job))) cancel(job, replaced());
    if (job.cancelled) return;
    job.needs = module;
    this.waiting.unshift(job);
  }
}

/** One worker, and the clients that share it. Nothing loads before the first request. */
export class EngineHost {
  private readonly queue: Queue;

  constructor(private readonly backend: Backend) {
    this.queue = new Queue(backend);
  }

  client(options: ClientOptions = {}): Engine {
    return new Client(this.queue, options);
  }

  /** Tells of each module's download. Returns a function that ends the subscription. */
  onModule(listener: (event: ModuleEvent) => void): () => void {
    this.queue.listeners.add(listener);
    return () => void this.queue.listeners.delete(listener);
  }

  /** Cancels every client's calls and frees the worker. A later request starts a new one. */
  close(): void {
    this.queue.stop(() => true);
    this.backend.end();
  }
}
