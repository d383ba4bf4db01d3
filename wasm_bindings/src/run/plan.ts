/** What the engine prepares for a run: two kernels, and where their data lie in memory. */

import type { CacheLevel, Location } from "../protocol.js";

export type NumberType = "bool" | "f32" | "f64" | `${"i" | "u"}${8 | 16 | 32 | 64}`;

export interface Datum {
  name: string;
  type: NumberType;
  start: number;
  /** The first subscript and the extent of each dimension; empty for a scalar. */
  lower: number[];
  shape: number[];
  /** Of an integer scalar. */
  value: number;
  isResult: boolean;
}

export interface Fault {
  text: string;
  array: string;
  isAccess: boolean;
  source?: Location;
}

export interface Kernel {
  /** WebAssembly modules in hexadecimal. The traced one checks each access and records its address. */
  traced: string;
  fast: string;
  vectorLoops: number;
  faults: Fault[];
}

export interface Plan {
  parameters: Record<string, number>;
  cache: CacheLevel[];
  data: Datum[];
  /** Temporaries lie from here on. */
  end: number;
  mostBytes: number;
  before: Kernel;
  after: Kernel;
}

/** A run that cannot go on, with what to tell the user. */
export class RunStopped extends Error {
  constructor(
    readonly status: 1 | 2 | 4,
    readonly code: string,
    message: string,
    readonly source?: Location,
  ) {
    super(message);
  }
}
