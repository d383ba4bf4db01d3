/**
 * Finds a race among the accesses of a concurrent kernel, which runs on one thread.
 *
 * A clock ticks at each iteration of a concurrent loop, and each element keeps the times of a read and of
 * its last write. Two accesses race if one writes, and the earlier lies in an earlier iteration of a loop
 * that is still running.
 */

/** As engine/run/concurrent_loop.cpp numbers them. */
const [enter, leave] = [0, 2];
const pageElements = 1024;

/** `access` and `loop` index the kernel's faults. A variable that is not in memory has no `address`. */
export interface RacingAccess {
  access: number;
  loop: number;
  address?: number;
}

export class RaceFinder {
  first?: RacingAccess;
  private clock = 0;
  private readonly loops: { name: number; start: number; iteration: number }[] = [];
  /** By the size of an element, then by page: the read's time and the write's, for each element. */
  private readonly times: Float64Array[][] = [];

  /** The host's functions, as engine/run/compiler.h describes them. */
  readonly imports = {
    loop: (event: number, name: number) => {
      if (event === leave) this.loops.pop();
      else if (event === enter) this.loops.push({ name, start: ++this.clock, iteration: this.clock });
      else this.loops[this.loops.length - 1].iteration = ++this.clock;
    },
    access: (access: number, writes: number, address: number, bytes: number) => {
      if (this.first || this.loops.length === 0) return;
      const element = Math.floor(address / Math.max(bytes, 1));
      const page = this.pageOf(element, bytes);
      const read = 2 * (element % pageElements);
      const afterRead = this.loopSince(page[read]);
      const loop = this.loopSince(page[read + 1]) ?? (writes ? afterRead : undefined);
      if (loop !== undefined) this.first = { access, loop, address: bytes > 0 ? address : undefined };
      else if (writes) page[read + 1] = this.clock;
      // An earlier iteration's read must stay on record, for a write that may follow this one.
      else if (afterRead === undefined) page[read] = this.clock;
    },
    forget: (address: number, bytes: number) => {
      for (const size of bytes === 0 ? [0] : [1, 2, 4, 8]) {
        if (!this.times[size]) continue;
        const end = size === 0 ? address + 1 : Math.ceil((address + bytes) / size);
        for (let element = Math.floor(address / Math.max(size, 1)); element < end; element++) {
          const read = 2 * (element % pageElements);
          this.times[size][Math.floor(element / pageElements)]?.fill(0, read, read + 2);
        }
      }
    },
  };

  private pageOf(element: number, bytes: number): Float64Array {
    this.times[bytes] ??= [];
    const pages = this.times[bytes];
    const index = Math.floor(element / pageElements);
    pages[index] ??= new Float64Array(2 * pageElements);
    return pages[index];
  }

  /** The running loop in an earlier iteration of which this time lies. */
  private loopSince(time: number): number | undefined {
    for (const { name, start, iteration } of this.loops) if (start <= time && time < iteration) return name;
    return undefined;
  }
}
