/** Random kernels and scripts. A kernel ends, stays within its buffers, and has no undefined behaviour. */

export class Random {
  constructor(private state: number) {}

  /** An integer in [low, high]. */
  between(low: number, high: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 15), 0x2c1b3c6d) >>> 8;
    return low + (mixed % (high - low + 1));
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1;
  }

  pick<T>(...choices: T[]): T {
    return choices[this.between(0, choices.length - 1)] as T;
  }
}

const types = ["int", "int", "int", "unsigned", "long", "unsigned long", "short"];

class Writer {
  readonly declarations: string[] = [];
  private labels = 0;
  private readonly names = ["i", "j", "k", "p", "q", "r", "u", "v"];

  constructor(
    private readonly random: Random,
    private readonly declareOutside: boolean,
  ) {}

  /** Iterators are never negative, so that neither are subscripts of any type. */
  private index(iterators: string[]): string {
    const { random } = this;
    const name = random.pick(...iterators, iterators.at(-1) ?? "0");
    return random.pick(
      name,
      name,
      name,
      `${name} + ${random.between(1, 2)}`,
      `2 * ${name}`,
      `${name} / 2`,
      `${name} + ${random.pick(...iterators)}`,
    );
  }

  private element(iterators: string[]): string {
    const { random } = this;
    if (random.oneIn(4)) return `X[${this.index(iterators)}]`;
    const [row, column] = random.oneIn(3)
      ? [this.index(iterators), this.index(iterators)]
      : [iterators[0], iterators.at(-1)];
    return `${random.pick("A", "B")}[${row}][${column}]`;
  }

  private condition(iterators: string[]): string {
    const { random } = this;
    const [a, b] = [random.pick(...iterators), random.pick(...iterators, "n", "m")];
    const constant = random.between(1, 4);
    const test = random.pick(
      `${a} < ${b}`,
      `${a} != ${constant}`,
      `${a} - ${constant} < ${b}`,
      `(${a} + ${b}) % ${constant + 1} == 1`,
      `(${a} - ${constant}) / 2 == 0`,
      `${a} + ${b} > ${3 * constant}`,
    );
    return random.oneIn(5) ? `${test} ${random.pick("&&", "||")} !(${this.condition(iterators)})` : test;
  }

  private assignment(iterators: string[]): string {
    const { random } = this;
    const value = random.pick(
      `${random.pick(...iterators)} - 3`,
      `tick(${iterators[0]}, ${iterators.at(-1)}, 0)`,
      this.element(iterators),
    );
    return `${this.element(iterators)} ${random.pick("=", "+=", "-=")} 0.25 * ${this.element(iterators)} + (${value});`;
  }

  private statement(iterators: string[], canContinue: boolean): string {
    const { random } = this;
    const plain = () => this.assignment(iterators);
    const test = () => this.condition(iterators);
    switch (random.between(0, 15)) {
      case 0:
        return `if (${test()}) ${plain()} else ${plain()}`;
      case 1:
        return `if (${test()}) ${plain()}`;
      case 2:
        return `if (${test()}) ${canContinue && random.oneIn(2) ? "continue" : "break"};\n${plain()}`;
      case 3:
        return `if (${this.element(iterators)} > 0) ${plain()}`;
      case 4:
        return `{ double t = ${this.element(iterators)}; ${this.element(iterators)} = t / 2 - 1; }`;
      case 5:
        return `s = ${this.element(iterators)}; ${this.element(iterators)} += s / 4;`;
      case 6:
        return `switch (${random.pick(...iterators)} % 3) { case 0: ${plain()} case 2: ${plain()} }`;
      case 7:
        return `if (${test()}) goto skip${++this.labels};\n${plain()}\nskip${this.labels}:;`;
      default:
        return plain();
    }
  }

  loop(outer: string[]): string {
    const { random } = this;
    const name = this.names.shift() ?? "";
    const iterators = [...outer, name];
    const type = random.pick(...types);
    const form = random.pick("up", "up", "up", "up", "down", "while", "do");
    const body = Array.from({ length: random.pick(1, 1, 1, 2) }, () =>
      iterators.length < 3 && this.names.length > 0 && random.between(0, 4) >= 2 * iterators.length - 1
        ? this.loop(iterators)
        : this.statement(iterators, form === "up" || form === "down"),
    ).join("\n");
    const low = random.pick("0", "0", "1", "2", ...outer);
    const high = random.pick("n", "m", "n + 1", "m / 2", "6", ...outer);
    const step = random.pick(1, 1, 1, 2, 3);
    if (this.declareOutside) this.declarations.push(`${type} ${name} = 77;`);
    const start = `${this.declareOutside ? "" : `${type} `}${name} = `;
    if (form === "down") return `for (${start}${high}; ${name} > ${low}; ${name}--) {\n${body}\n}`;
    if (form === "while")
      return `{ ${start}${low};\nwhile (${name} < ${high}) {\n${body}\n${name} += ${step};\n} }`;
    if (form === "do") return `{ ${start}${low};\ndo {\n${body}\n} while (++${name} < ${high}); }`;
    return `for (${start}${low}; ${name} ${random.pick("<", "<", "<=")} ${high}; ${name} += ${step}) {\n${body}\n}`;
  }
}

export function randomKernel(random: Random): string {
  const writer = new Writer(random, random.oneIn(3));
  const region = writer.loop([]);
  const afterwards = ["s", ...writer.declarations.map((declaration) => /(\w+) =/.exec(declaration)?.[1])]
    .filter(() => random.oneIn(2))
    .map((name, k) => `X[${-1 - k}] = ${name};`);
  return `double tick(int, int, int);
void kernel(${random.pick(...types)} n, ${random.pick(...types)} m, int T, double A[][48], double B[][48], double X[]) {
double s = 3; ${writer.declarations.join(" ")}
#pragma scop
${region}
#pragma endscop
${afterwards.join(" ")}
}
`;
}

/** One step on these loops, which are listed outermost first. It may be malformed or illegal. */
export function randomStep(
  random: Random,
  loops: { id: number; reference: string; parent?: number }[],
): string {
  const inner = random.pick(...loops);
  const b = inner.reference;
  const a = loops.find((loop) => loop.id === inner.parent)?.reference;
  const size = () => random.pick("2", "3", "4", "T");
  const alone = [
    `reverse ${b}`,
    `tile ${b} size=${size()}`,
    `unroll ${b} factor=2`,
    `peel ${b} ${random.pick("first", "last")}=1`,
    `cut ${b} at=3`,
    `shift ${b} by=2`,
    `distribute ${b}`,
    `separate ${b}`,
    `atomic ${b}`,
    `parallel ${b}`,
    `vectorize ${b}`,
    "expand s",
    "expand t",
    "auto tile=3",
  ];
  const paired = [
    `interchange ${a} ${b}`,
    `tile ${a} ${b} size=${size()},${size()}`,
    `skew ${b} by=${a} factor=${random.pick(-1, 1, 2)}`,
    `jam ${a} factor=2`,
    `coalesce ${a} ${b}`,
    `wavefront ${a} ${b}`,
    `tile ${a} ${b} size=3,${size()}; isolate ${a} ${b}`,
  ];
  return a && !random.oneIn(3) ? random.pick(...paired) : random.pick(...alone);
}
