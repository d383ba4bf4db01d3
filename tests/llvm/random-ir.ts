/** Random integer IR without undefined behaviour, over every width that the module treats differently. */

const widths = [1, 3, 8, 13, 16, 31, 32, 33, 63, 64, 65, 128];
const predicates = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

class Builder {
  readonly lines: string[] = [];
  private readonly values = new Map<number, string[]>([
    [32, ["%y"]],
    [64, ["%x", "%i"]],
  ]);

  constructor(private readonly random: () => number) {}

  private pick<T>(choices: readonly T[]): T {
    return choices[this.random() % choices.length];
  }

  private emit(text: string): string {
    this.lines.push(`  %v${this.lines.length} = ${text}`);
    return `%v${this.lines.length - 1}`;
  }

  private constant(width: number): bigint {
    const bit = () => 1n << BigInt(this.random() % width);
    const least = 1n << BigInt(width - 1);
    return BigInt.asIntN(width, this.pick([0n, 1n, -1n, 3n, -2n, least, least - 1n, bit(), bit() - bit()]));
  }

  convert(value: string, from: number, to: number): string {
    if (from === to) return value;
    return this.emit(`${from > to ? "trunc" : this.pick(["sext", "zext"])} i${from} ${value} to i${to}`);
  }

  private operand(width: number): string {
    const from = this.values.has(width) && this.random() % 3 ? width : this.pick([...this.values.keys()]);
    return this.convert(this.pick(this.values.get(from) ?? []), from, width);
  }

  private operation(width: number): string {
    const type = `i${width}`;
    const a = this.operand(width);
    const b = this.random() % 3 ? this.operand(width) : String(this.constant(width));
    const kind = this.random() % (width === 1 ? 5 : 9);
    if (kind < 3) return `${this.pick(["add", "sub", "mul", "and", "or", "xor"])} ${type} ${a}, ${b}`;
    if (kind < 5) {
      const test = this.emit(`icmp ${this.pick(predicates)} ${type} ${a}, ${b}`);
      return `select i1 ${test}, ${type} ${this.operand(width)}, ${type} ${b}`;
    }
    if (kind === 5) {
      const amount = this.random() % 2 ? this.random() % width : this.emit(`and ${type} ${b}, 1`);
      return `${this.pick(["shl", "lshr", "ashr"])} ${type} ${a}, ${amount}`;
    }
    if (kind === 6) {
      // Neither 0 nor -1.
      const divisor = this.emit(`or ${type} ${this.emit(`and ${type} ${b}, -3`)}, 1`);
      return `${this.pick(["sdiv", "srem", "udiv", "urem"])} ${type} ${a}, ${divisor}`;
    }
    const name = this.pick(["smin", "smax", "umin", "umax", "usub.sat", "uadd.sat", "abs"]);
    return `call ${type} @llvm.${name}.${type}(${type} ${a}, ${name === "abs" ? "i1 false" : `${type} ${b}`})`;
  }

  /** Adds an operation, and stores its result as an i64. */
  step(cell: number) {
    const width = this.pick(widths);
    const value = this.emit(this.operation(width));
    this.values.set(width, [...(this.values.get(width) ?? []), value]);
    const wide = this.convert(value, width, 64);
    const address = this.emit(`getelementptr inbounds [${steps} x i64], ptr %out, i64 %i, i64 ${cell}`);
    this.lines.push(`  store i64 ${wide}, ptr ${address}, align 8`);
  }
}

const steps = 12;
const rows = 3;

/** `count` functions, and a C program that calls each on edge cases and prints what it stored. */
export function randomIr(seed: number, count: number): { ir: string; driver: string } {
  let state = seed;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state >>> 8;
  };
  const names = Array.from({ length: count }, (_, k) => `f${k}`);
  const functions = names.map((name) => {
    const builder = new Builder(random);
    for (let cell = 0; cell < steps; cell++) builder.step(cell);
    return `define void @${name}(i64 %n, i64 %x, i32 %y, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
${builder.lines.join("\n")}
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}`;
  });
  const driver = `#include <stdio.h>
typedef void function(long, long, int, long *);
function ${names.join(", ")};
function *functions[] = {${names.join(", ")}};
long values[] = {0, 1, -1, 5, -128, 32767, 2147483647, -2147483648, 4294967295, 0x7fffffffffffffff,
                 -0x7fffffffffffffff - 1, 0x3a5c9e17d2b48f63, -0x1234567890abcdef};
int main(void) {
  for (int f = 0; f < ${count}; f++) {
    unsigned long hash[${steps}] = {0};
    long out[${rows * steps}];
    for (int a = 0; a < 13 * 13; a++) {
      functions[f](${rows}, values[a / 13], (int)values[a % 13], out);
      for (int k = 0; k < ${rows * steps}; k++)
        hash[k % ${steps}] = (hash[k % ${steps}] ^ hash[k % ${steps}] >> 29 ^ out[k]) * 0x9e3779b97f4a7c15;
    }
    for (int k = 0; k < ${steps}; k++) printf("f%d cell %d: %lx\\n", f, k, hash[k]);
  }
}
`;
  return { ir: `${functions.join("\n")}\n`, driver };
}
