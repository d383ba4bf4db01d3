/** The memory and the host functions on which a plan's kernels run. */

import { messageOf } from "../failures.js";
import { elementBytes, elementName, type Reals, seed } from "./data.js";
import { type Fault, type Kernel, type Plan, RunStopped } from "./plan.js";
import { RaceFinder } from "./races.js";

const pageBytes = 65_536;
/** Up to this much data, a copy is kept, which is quicker than seeding it again. */
const mostKeptBytes = 128 * 2 ** 20;

/** JavaScript has the rest under C's names. */
const mathematics: Record<string, (x: number, y: number) => number> = {
  exp2: (x) => 2 ** x,
  fmod: (x, y) => x % y,
  round: (x) => (x < 0 ? -Math.round(-x) : Math.round(x)),
};

function bytesOf(hexadecimal: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(hexadecimal.length / 2);
  return bytes.map((_, k) => Number.parseInt(hexadecimal.slice(2 * k, 2 * k + 2), 16));
}

export class Machine {
  private readonly memory: WebAssembly.Memory;
  private free = 0;
  private seeded?: Uint8Array;

  constructor(
    readonly plan: Plan,
    readonly start: number,
    private readonly reals: Reals = "rounding",
  ) {
    this.memory = new WebAssembly.Memory({ initial: Math.ceil(plan.end / pageBytes) });
  }

  get buffer(): ArrayBuffer {
    return this.memory.buffer;
  }

  /** Gives the data their first values again. */
  reset(): void {
    if (this.seeded) {
      new Uint8Array(this.buffer).set(this.seeded);
      return;
    }
    seed(this.plan, this.buffer, this.start, this.reals);
    if (this.plan.end <= mostKeptBytes) this.seeded = new Uint8Array(this.buffer.slice(0, this.plan.end));
  }

  /**
   * A function that runs the kernel once. With `trace`, it is checked, and hands over its addresses. With
   * `races` too, it is the concurrent one.
   */
  async load(
    kernel: Kernel,
    trace?: (addresses: Uint8Array) => void,
    races?: RaceFinder,
  ): Promise<() => void> {
    const module = (races && kernel.concurrent) ?? (trace ? kernel.traced : kernel.fast);
    const code = await WebAssembly.compile(bytesOf(module));
    const math = Object.fromEntries(
      WebAssembly.Module.imports(code)
        .filter(({ module }) => module === "math")
        .map(({ name }) => [name, mathematics[name] ?? Reflect.get(Math, name)]),
    );
    const host = {
      memory: this.memory,
      flush: (bytes: number) => trace?.(new Uint8Array(this.buffer, 0, bytes)),
      fault: (index: number, address: number) => this.stop(kernel.faults[index], address),
      allocate: (bytes: number) => this.allocate(bytes),
      ...(races ?? new RaceFinder()).imports,
    };
    const run = (await WebAssembly.instantiate(code, { host, math })).exports.run as () => void;
    return () => {
      this.free = this.plan.end;
      try {
        run();
      } catch (error) {
        if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
        throw new RunStopped(1, "run-failed", `The kernel stopped: ${messageOf(error)}.`);
      }
    };
  }

  private allocate(bytes: number): number {
    const line = Math.max(...this.plan.cache.map((level) => level.line), 16);
    const start = Math.ceil(this.free / line) * line;
    this.free = start + bytes;
    if (this.free > this.plan.mostBytes) {
      const limit = this.plan.mostBytes / 2 ** 20;
      throw new RunStopped(
        4,
        "run-memory-limit",
        `With its temporaries the kernel takes more than the limit of ${limit} MiB.`,
      );
    }
    const lacking = this.free - this.buffer.byteLength;
    if (lacking > 0) this.memory.grow(Math.ceil(lacking / pageBytes));
    new Uint8Array(this.buffer, start, bytes).fill(0);
    return start;
  }

  private stop(fault: Fault, address: number): never {
    if (!fault.isAccess)
      throw new RunStopped(1, "run-aborted", `The kernel reached \`${fault.text}\`.`, fault.source);
    const array = this.plan.data.find(({ name }) => name === fault.array);
    const place = array
      ? `is \`${elementName(array, Math.floor((address - array.start) / elementBytes(array)))}\` here, outside \`${array.name}${array.shape.map((extent) => `[${extent}]`).join("")}\``
      : "lies outside every array";
    throw new RunStopped(1, "out-of-bounds", `\`${fault.text}\` ${place}.`, fault.source);
  }
}
