/** What the engine prepares for a run: two kernels, and where their data lie in memory. */

import type { CacheLevel, Datum, Location } from "../protocol.js";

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
  /** Runs the OpenMP loops backward, and reports their accesses. Absent if there are none. */
  concurrent?: string;
  vectorLoops: number;
  faults: Fault[];
}

/** The same code from the original and from the exported file. */
export interface KernelPair {
  data: Datum[];
  /** Temporaries lie from here on. */
  end: number;
  /** The address of a word that the traced original sets when it runs an instance of the region. */
  ran: number;
  /** That of a word whose bit 0 says that the region's fallback ran, and bit 1 that another's did. */
  fallback: number;
  before: Kernel;
  after: Kernel;
}

/** Its own pair is the code between the pragmas, which is what gets measured. */
export interface Plan extends KernelPair {
  parameters: Record<string, number>;
  cache: CacheLevel[];
  mostBytes: number;
  /** False if the parameters' values contradict what is known or vouched for. */
  keepsContext: boolean;
  /** The steps let a floating-point reduction run in any order. */
  mayRound: boolean;
  /** Where the function does more than that code: all of it, or why that cannot be run. */
  function?: KernelPair;
  functionProblem?: string;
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
