/**
 * What a statement of an untidy kernel may read and write, and random expressions over that.
 *
 * All arithmetic is unsigned or stays small, each variable has a value before it is read, and only a whole
 * statement has an effect. Iterators stay below n + m + 4, which is at most 20.
 */

import type { Random } from "./random-kernel.js";

export interface Place {
  /** The name that an inner declaration would hide. */
  name: string;
  /** C for it, or for one of its elements. */
  text: (index: () => string) => string;
  writable?: boolean;
  /** It is an `unsigned`, to which a pointer may point. */
  addressable?: boolean;
  /** It only ever holds small values, so that it cannot overflow. */
  signed?: boolean;
  /** A local scalar, which a clause may name. */
  local?: boolean;
  /** Another thread would see something else, or race with a write through it. */
  serial?: boolean;
}

export interface Surroundings {
  places: Place[];
  iterators: string[];
  /** The iterator of the author's parallel loop. An iteration owns its row of `A` and its element of `X`. */
  owner?: string;
  inLanes?: boolean;
  /** Scalars that may only be added to. */
  sums?: string[];
}

export const scalar = (name: string, traits: Partial<Place> = {}): Place => ({
  name,
  text: () => name,
  writable: true,
  ...traits,
});

export const array = (name: string, traits: Partial<Place> = {}): Place =>
  scalar(name, { text: (index) => `${name}[${index()}]`, ...traits });

export const without = (around: Surroundings, ...names: string[]): Surroundings => ({
  ...around,
  places: around.places.filter((place) => !names.includes(place.name)),
});

export class Expressions {
  constructor(
    private readonly random: Random,
    private readonly around: Surroundings,
  ) {}

  readonly index = (): string => {
    const { iterators } = this.around;
    return this.random.pick("0", ...iterators, ...iterators, ...iterators.slice(-1));
  };

  /** An element of one of the kernel's arrays. */
  element(isWritten: boolean): string {
    const { random } = this;
    const { owner, iterators } = this.around;
    const shifted = () => this.index() + random.pick("", "", "", " + 1", " + OFFSET");
    if (owner) {
      const own = [`A[${owner}][${shifted()}]`, `X[${owner}]`];
      return random.pick(...own, ...(isWritten ? [] : [`B[${shifted()}][${shifted()}]`]));
    }
    if (random.oneIn(4)) return `X[${shifted()}]`;
    const [row, column] = random.oneIn(4) ? [shifted(), shifted()] : [iterators[0], iterators.at(-1)];
    return `${isWritten ? random.pick("A", "A", "B") : random.pick("A", "B", "B")}[${row ?? 0}][${column ?? 0}]`;
  }

  /** The later a place was declared, the likelier it is. */
  place(accepts: (place: Place) => unknown): Place | undefined {
    const places = this.around.places.filter(accepts);
    return places.length === 0
      ? undefined
      : this.random.pick(...places, ...places.slice(-3), ...places.slice(-3));
  }

  address(isWritten: boolean): string {
    const place = this.place((one) => one.addressable && (one.writable || !isWritten));
    return `&${place && !this.random.oneIn(4) ? place.text(this.index) : this.element(true)}`;
  }

  value(depth = 2): string {
    const { random } = this;
    if (depth > 0 && !random.oneIn(3)) {
      const [a, b] = [this.value(depth - 1), this.value(depth - 1)];
      return random.pick(
        `${a} + ${b}`,
        `(${a}) * 3u + ${b}`,
        `(${a} ^ ${b})`,
        `MIX(${a}, ${b})`,
        `twice(${a})`,
      );
    }
    if (random.oneIn(8)) {
      const usesS = this.around.places.some(({ name }) => name === "s") ? ["S_PLUS(1u)"] : [];
      const serial = this.around.owner ? [] : ["own()"];
      return random.pick(
        "peek()",
        `load(${this.address(false)})`,
        "SCALE",
        this.index(),
        ...usesS,
        ...serial,
      );
    }
    const place = random.oneIn(2) ? this.place(() => true) : undefined;
    return place ? `${place.signed ? "(unsigned)" : ""}${place.text(this.index)}` : this.element(false);
  }

  condition(): string {
    const { random } = this;
    return random.pick(`${this.index()} < m`, `${this.index()} % 2 == 0`, "n > 3", `(${this.value(1)}) & 1`);
  }

  statement(): string {
    const { random } = this;
    const { owner, sums } = this.around;
    if (sums && random.oneIn(3)) return `${random.pick(...sums)} += (${this.value()}) & 255;`;
    if (random.oneIn(8)) {
      const serial = owner ? [] : [`poke(${this.value(1)});`, `${this.element(true)} = ticket();`];
      const [to, value] = [this.address(true), this.value(1)];
      return random.pick(`add(${to}, ${value});`, `UPDATE(${this.element(true)}, ${value});`, ...serial);
    }
    const place = random.oneIn(2) ? this.place((one) => one.writable) : undefined;
    const target = place?.text(this.index) ?? this.element(true);
    if (place?.signed) return `${target} ${random.pick("=", "+=")} (int)((${this.value()}) & 255);`;
    const value = this.value();
    if (random.oneIn(10)) return `${target} = (${value}) > ${target} ? (${value}) : ${target};`;
    return `${target} ${random.pick("=", "=", "=", "+=", "+=", "^=", `= ${target} +`)} ${value};`;
  }
}
