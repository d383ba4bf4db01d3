/** Random kernels in MLIR. A kernel ends, stays within its buffers, and has no undefined behaviour. */

import { tickDeclaration } from "./mlir-harness.js";
import { type Random, randomStep } from "./random-kernel.js";

const matrix = "memref<48x48xf64>";
const vector = "memref<480xf64>";
const table = "memref<480xi32>";

/** What a statement can use where it stands. */
interface Place {
  /** The variables of the loops round it, outermost first. */
  loops: string[];
  /** Those of them that affine operations may take. */
  dimensions: string[];
  reals: string[];
}

class Writer {
  readonly lines: string[] = [];
  private count = 0;
  private readonly names = ["%i", "%j", "%k", "%p", "%q", "%r", "%u"];
  /** With their types. */
  private readonly matrices = [
    ["%A", matrix],
    ["%B", matrix],
  ];

  constructor(private readonly random: Random) {}

  private value(operation: string): string {
    const name = `%${this.count++}`;
    this.lines.push(`${name} = ${operation}`);
    return name;
  }

  private constant(value: number, type = "index"): string {
    return this.value(`arith.constant ${type === "f64" ? value.toFixed(2) : value} : ${type}`);
  }

  /** Gives later statements another view of one of the buffers. */
  view(): void {
    const { random } = this;
    const [type, operation] = random.pick(
      ["memref<?x?xf64>", `memref.cast %B : ${matrix} to`],
      [
        "memref<40x40xf64, strided<[48, 1], offset: 50>>",
        `memref.subview %A[1, 2] [40, 40] [1, 1] : ${matrix} to`,
      ],
      ["memref<?x?xf64, strided<[?, 1], offset: ?>>", `memref.cast %B : ${matrix} to`],
    );
    this.matrices[1] = [this.value(`${operation} ${type}`), type];
  }

  private affine({ dimensions }: Place): string {
    const { random } = this;
    if (dimensions.length === 0) return random.pick("0", "1", "symbol(%m) + 2");
    const name = random.pick(...dimensions, dimensions.at(-1));
    return random.pick(
      ...[
        `${name}`,
        `${name} + 2`,
        `${name} + 3`,
        `${name} * 2 + 4`,
        `${name} + ${random.pick(...dimensions)} + 4`,
      ],
      random.pick(
        `${name} floordiv 2 + 1`,
        `${name} mod 3`,
        `${name} ceildiv 3 + 1`,
        `symbol(%n) - ${name} + 12`,
      ),
    );
  }

  private index(place: Place): string {
    const { random } = this;
    const name = random.pick(...place.loops);
    if (random.oneIn(2)) return name;
    if (random.oneIn(6))
      return this.value(
        `arith.index_cast ${this.value(`memref.load %I[${name}] : ${table}`)} : i32 to index`,
      );
    const operation = random.pick(
      "addi",
      "addi",
      "muli",
      "divsi",
      "remsi",
      "floordivsi",
      "ceildivsi",
      "minsi",
      "maxsi",
      "andi",
    );
    return this.value(`arith.${operation} ${name}, ${this.constant(random.between(2, 3))} : index`);
  }

  /** The dialect, and the rest of a load or a store. */
  private element(place: Place): [string, string] {
    const { random } = this;
    const [name, type] = random.oneIn(4) ? ["%X", vector] : random.pick(...this.matrices);
    const isAffine = place.dimensions.length === place.loops.length && !random.oneIn(8);
    const plain = [place.loops[0], place.loops.at(-1)];
    const subscripts = (type === vector ? [1] : [0, 1]).map((k) =>
      random.oneIn(3)
        ? isAffine
          ? this.affine(place)
          : this.index(place)
        : `${plain[k]}${isAffine ? " + 2" : ""}`,
    );
    return [isAffine ? "affine" : "memref", `${name}[${subscripts.join(", ")}] : ${type}`];
  }

  private load(place: Place): string {
    const [dialect, element] = this.element(place);
    return this.value(`${dialect}.load ${element}`);
  }

  private integer(place: Place): string {
    const { random } = this;
    const own = this.value(`arith.index_cast ${random.pick(...place.loops)} : index to i32`);
    if (random.oneIn(2)) return own;
    const operation = random.pick(
      "addi",
      "subi",
      "muli",
      "muli",
      "remsi",
      "divui",
      "shrsi",
      "shli",
      "xori",
      "maxui",
      "minsi",
    );
    const isLarge = operation === "muli" && random.oneIn(2);
    const result = this.value(
      `arith.${operation} ${own}, ${this.constant(isLarge ? 1500000000 : 3, "i32")} : i32`,
    );
    if (!random.oneIn(4)) return result;
    return this.value(
      `arith.${random.pick("extsi", "extui")} ${this.value(`arith.trunci ${result} : i32 to i8`)} : i8 to i32`,
    );
  }

  private condition(place: Place): string {
    const { random } = this;
    const predicate = random.pick("slt", "sge", "ne", "eq", "ult");
    const test = random.pick(
      () =>
        `arith.cmpi ${predicate}, ${random.pick(...place.loops)}, ${random.pick(...place.loops, "%m")} : index`,
      () => `arith.cmpi ${predicate}, ${this.integer(place)}, ${this.constant(2, "i32")} : i32`,
      () => `arith.cmpf ${random.pick("ogt", "ult", "one")}, ${this.load(place)}, %half : f64`,
    );
    const own = this.value(test());
    return random.oneIn(5)
      ? this.value(`arith.${random.pick("andi", "ori", "xori")} ${own}, ${this.condition(place)} : i1`)
      : own;
  }

  private real(place: Place, depth = 0): string {
    const { random } = this;
    const operand = () => this.real(place, depth + 1);
    switch (depth > 1 ? random.between(0, 3) : random.between(0, 13)) {
      case 0:
        return random.pick(...place.reals);
      case 1:
        return this.value(
          `arith.${random.pick("sitofp", "sitofp", "uitofp")} ${this.integer(place)} : i32 to f64`,
        );
      case 4:
        return this.value(`arith.select ${this.condition(place)}, ${operand()}, ${operand()} : f64`);
      case 5:
        return this.value(`${random.pick("math.absf", "arith.negf", "math.floor")} ${operand()} : f64`);
      case 6:
        return this.value(
          `func.call @tick(${this.integer(place)}, ${this.integer(place)}, ${this.constant(0, "i32")}) : (i32, i32, i32) -> f64`,
        );
      case 7:
        return this.value(`arith.mulf ${operand()}, %half : f64`);
      case 8:
      case 9:
      case 10:
        return this.value(
          `arith.${random.pick("addf", "subf", "addf", "maximumf")} ${operand()}, ${operand()} : f64`,
        );
      default:
        return this.load(place);
    }
  }

  private store(place: Place, value = this.real(place)): void {
    const [dialect, element] = this.element(place);
    const isUpdate = this.random.oneIn(2);
    const stored = isUpdate
      ? this.value(`arith.addf ${this.value(`${dialect}.load ${element}`)}, ${value} : f64`)
      : value;
    this.lines.push(`${dialect}.store ${stored}, ${element}`);
  }

  private branch(place: Place): void {
    const { random, lines } = this;
    const [a, b] = [random.pick(...place.dimensions), random.pick(...place.dimensions)];
    const set = random.pick(
      "d0 - 2 >= 0",
      "s0 - d0 - d1 >= 0",
      "(d0 + d1) mod 2 == 0",
      "d0 - d1 == 0, s0 >= 3",
      "d0 floordiv 2 <= 1",
    );
    const dialect = a && random.oneIn(2) ? "affine" : "scf";
    const test =
      dialect === "affine" ? `affine_set<(d0, d1)[s0] : (${set})>(${a}, ${b})[%n]` : this.condition(place);
    if (random.oneIn(3)) {
      const result = this.value(`${dialect}.if ${test} -> f64 {`);
      for (const end of ["} else {", "}"]) lines.push(`${dialect}.yield ${this.real(place, 1)} : f64`, end);
      place.reals.push(result);
      this.store(place, result);
      return;
    }
    lines.push(`${dialect}.if ${test} {`);
    for (const end of random.pick(["}"], ["} else {", "}"])) {
      const inner = { ...place, reals: [...place.reals] };
      if (random.oneIn(6) && this.names.length > 0 && place.loops.length < 3) this.loop(inner);
      else this.store(inner);
      lines.push(end);
    }
  }

  private statement(place: Place): void {
    const { random } = this;
    const kind = random.between(0, 19);
    if (kind < 4) {
      this.branch(place);
    } else if (kind < 6) {
      const early = this.load(place);
      this.store(place);
      place.reals.push(early);
      this.store(place, early);
    } else if (kind === 6) {
      const cell = this.value("memref.alloca() : memref<f64>");
      this.lines.push(`affine.store ${this.real(place)}, ${cell}[] : memref<f64>`);
      this.store(place, this.value(`affine.load ${cell}[] : memref<f64>`));
    } else {
      this.store(place);
    }
  }

  private header(name: string, place: Place, isAffine: boolean): string {
    const { random } = this;
    const outer = random.pick(...place.dimensions);
    const step = random.pick(1, 1, 1, 2, 3);
    if (!isAffine) {
      const size = () =>
        this.value(
          `arith.index_cast ${this.value(`memref.load %I[${this.constant(0)}] : ${table}`)} : i32 to index`,
        );
      const end = random.oneIn(6) ? size() : random.pick("%n", "%m", ...place.loops);
      return `scf.for ${name} = ${this.constant(random.between(0, 1))} to ${end} step ${this.constant(step)}`;
    }
    const ofOuter = (results: string) => `affine_map<(d0)[s0] -> (${results})>(${outer})[%m]`;
    const low =
      outer && random.oneIn(4)
        ? random.pick(ofOuter("d0"), `max ${ofOuter("0, d0 - 2")}`)
        : random.pick(0, 0, 1, -2);
    const high =
      outer && random.oneIn(3)
        ? random.pick(ofOuter("d0 + 1"), `min ${ofOuter("s0, d0 + 3")}`)
        : random.pick(
            "%n",
            "%m",
            "%n",
            "%m",
            "6",
            "%least",
            "affine_map<()[s0] -> (s0 floordiv 2 + 1)>()[%n]",
          );
    return `affine.for ${name} = ${low} to ${high} step ${step}`;
  }

  loop(outer: Place): void {
    const { random, lines } = this;
    const name = this.names.shift() ?? "";
    const isAffine = !random.oneIn(6);
    const place = {
      loops: [...outer.loops, name],
      dimensions: isAffine ? [...outer.dimensions, name] : outer.dimensions,
      reals: [...outer.reals],
    };
    const carried = random.pick([], [], [], [], [`${name}_sum`], [`${name}_sum`, `${name}_last`]);
    const header = this.header(name, outer, isAffine);
    const types = carried.map(() => "f64").join(", ");
    const starts = carried.map((own) => `${own} = ${random.pick(...outer.reals)}`).join(", ");
    lines.push(
      carried.length === 0
        ? `${header} {`
        : `${name}_all:${carried.length} = ${header} iter_args(${starts}) -> (${types}) {`,
    );
    place.reals.push(...carried);
    for (
      let left = random.pick(1, 1, 1, 2) - (carried.length > 0 && random.oneIn(2) ? 1 : 0);
      left > 0;
      left--
    ) {
      const depth = place.loops.length;
      if (depth < 3 && this.names.length > 0 && random.between(0, 4) >= 2 * depth - 1) this.loop(place);
      else this.statement(place);
    }
    if (carried.length > 0) {
      const next = [this.value(`arith.addf ${carried[0]}, ${this.real(place, 1)} : f64`), carried[0]];
      lines.push(
        `${isAffine ? "affine" : "scf"}.yield ${next.slice(0, carried.length).join(", ")} : ${types}`,
      );
    }
    lines.push("}");
    outer.reals.push(...carried.map((_, k) => `${name}_all#${k}`));
    if (carried.length > 0 && outer.loops.length > 0) this.store(outer, `${name}_all#0`);
    if (outer.loops.length === 1 && random.oneIn(10)) this.unknown(outer);
  }

  /** An operation that polyplay does not know, and that uses a value from the loops before it. */
  unknown(place: Place): void {
    const splat = this.value(`vector.broadcast ${place.reals.at(-1)} : f64 to vector<2xf64>`);
    this.lines.push(
      `vector.store ${splat}, %X[${this.constant(400 + (this.count % 30))}] : ${vector}, vector<2xf64>`,
    );
  }

  get hasNames(): boolean {
    return this.names.length > 2;
  }
}

export function randomMlirKernel(random: Random): string {
  const writer = new Writer(random);
  const top: Place = { loops: [], dimensions: [], reals: ["%half"] };
  if (random.oneIn(4)) writer.view();
  writer.loop(top);
  if (writer.hasNames && random.oneIn(3)) {
    if (random.oneIn(4)) writer.unknown(top);
    writer.loop(top);
  }
  writer.unknown(top);
  return `${tickDeclaration}func.func @kernel(%n: index, %m: index, %T: index, %A: ${matrix}, %B: ${matrix}, %X: ${vector}, %I: ${table}) {
%half = arith.constant 0.5 : f64
%least = arith.minsi %n, %m : index
${writer.lines.join("\n")}
return
}
`;
}

/** The steps for C, and `expand` of a sum by the name that it has here. */
export const randomMlirStep: typeof randomStep = (random, loops) =>
  random.oneIn(8)
    ? `expand ${random.pick("i", "j", "k")}_sum; ${randomStep(random, loops)}`
    : randomStep(random, loops);
