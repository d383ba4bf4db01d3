/** Seeded test data, and the comparison of what two runs made of it. */

import type { Datum, RunResult } from "../protocol.js";
import type { Plan } from "./plan.js";

type Inputs = Pick<Plan, "data" | "parameters">;

const views = {
  bool: Uint8Array,
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  f32: Float32Array,
  f64: Float64Array,
};

const lengthOf = (datum: Datum) => datum.shape.reduce((product, extent) => product * extent, 1);
export const elementBytes = (datum: Datum) => views[datum.type].BYTES_PER_ELEMENT;
const viewOf = (datum: Datum, buffer: ArrayBuffer) =>
  new views[datum.type](buffer, datum.start, lengthOf(datum));

/** `A[1][2]` for the element at this place in the datum, which may lie outside it. */
export function elementName(datum: Datum, index: number): string {
  let rest = index;
  const subscripts = datum.shape.map(() => "");
  for (let k = subscripts.length - 1; k >= 0; k--) {
    const outer = k === 0 ? 0 : Math.floor(rest / Math.max(datum.shape[k], 1));
    subscripts[k] = `[${rest - outer * datum.shape[k] + datum.lower[k]}]`;
    rest = outer;
  }
  return datum.name + subscripts.join("");
}

/** The name of the input's element at this address, if there is one. */
export function elementAt({ data }: Plan, address = -1): string | undefined {
  const datum = data.find(
    (one) => address >= one.start && address < one.start + lengthOf(one) * elementBytes(one),
  );
  return datum && elementName(datum, Math.floor((address - datum.start) / elementBytes(datum)));
}

/**
 * `rounding` reals use all their bits, so that the order of a sum shows. `nudged` ones are those with a
 * slight error. `exact` ones are ½, 1 and 2, whose sums and products do not round.
 */
export type Reals = "rounding" | "nudged" | "exact";

/**
 * Reals lie in [-1, 1), and integers in 0 to 7, so that they can serve as subscripts. A square matrix gets
 * a heavy diagonal, which keeps factorisations and solves away from NaN, where all results look the same.
 */
export function seed(plan: Inputs, buffer: ArrayBuffer, start: number, reals: Reals): void {
  let state = Math.imul(start, 0x9e3779b9) | 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state;
  };
  const real = () => {
    const high = next();
    const low = next();
    if (reals === "exact") return 2 ** (((high >>> 8) % 3) - 1);
    return (high / 2 ** 31 + (low >>> 0) / 2 ** 63) * (reals === "nudged" ? 1 + low / 2 ** 43 : 1);
  };
  for (const datum of plan.data) {
    const view = viewOf(datum, buffer);
    const { length } = view;
    const isScalar = datum.shape.length === 0;
    if (view instanceof Float64Array || view instanceof Float32Array) {
      for (let k = 0; k < length; k++) view[k] = real();
      if (isScalar)
        view[0] = Object.hasOwn(plan.parameters, datum.name) ? plan.parameters[datum.name] : 1 + view[0] / 4;
      const [rows, columns] = datum.shape;
      if (datum.shape.length === 2 && rows === columns)
        for (let k = 0; k < length; k += rows + 1) view[k] += rows + 1;
    } else if (view instanceof BigInt64Array || view instanceof BigUint64Array) {
      for (let k = 0; k < length; k++) view[k] = BigInt(isScalar ? datum.value : next() >>> 29);
    } else {
      for (let k = 0; k < length; k++) view[k] = isScalar ? datum.value : next() >>> 29;
      if (datum.type === "bool") for (let k = 0; k < length; k++) view[k] &= 1;
    }
  }
}

/** Compares bits, so that 0 differs from -0. Any NaN equals any other: hardware chooses their bits. */
export function firstDifference(
  plan: Inputs,
  before: ArrayBuffer,
  after: ArrayBuffer,
): RunResult["difference"] {
  let first: RunResult["difference"];
  const text = (value: number | bigint) => (Object.is(value, -0) ? "-0" : String(value));
  for (const datum of plan.data.filter(({ isResult }) => isResult)) {
    const old = viewOf(datum, before);
    const now = viewOf(datum, after);
    for (let k = 0; k < old.length; k++) {
      if (Object.is(old[k], now[k])) continue;
      first ??= { element: elementName(datum, k), before: text(old[k]), after: text(now[k]), count: 0 };
      first.count++;
    }
  }
  return first;
}

/** For each result: its largest difference, relative to its largest element. At most 2. */
export function relativeGaps(plan: Inputs, before: ArrayBuffer, after: ArrayBuffer): number[] {
  return plan.data
    .filter(({ isResult }) => isResult)
    .map((datum) => {
      const [old, now] = [viewOf(datum, before), viewOf(datum, after)];
      let [gap, largest] = [0, Number.MIN_VALUE];
      for (let k = 0; k < old.length; k++) {
        const [a, b] = [Number(old[k]), Number(now[k])];
        if (Number.isFinite(a - b)) {
          gap = Math.max(gap, Math.abs(a - b));
          largest = Math.max(largest, Math.abs(a), Math.abs(b));
        } else if (!Object.is(a, b)) return 2;
      }
      return gap / largest;
    });
}
