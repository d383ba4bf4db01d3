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

const signedTypes = ["int", "int", "int", "int", "long", "short", "signed char"];
const allTypes = [...signedTypes, "unsigned", "unsigned", "unsigned long", "unsigned long", "unsigned char"];

class Writer {
  readonly declarations: string[] = [];
  private labels = 0;
  private readonly names = ["i", "j", "k", "p", "q", "r", "u", "v"];

  readonly types: string[];

  /** Only a kernel whose types are all signed has negative iterators and subscripts. */
  constructor(
    private readonly random: Random,
    private readonly declareOutside: boolean,
    private readonly signed: boolean,
  ) {
    this.types = signed ? signedTypes : allTypes;
  }

  private index(iterators: string[]): string {
    const { random } = this;
    const name = random.pick(...iterators, iterators.at(-1) ?? "0");
    if (this.signed && random.oneIn(5)) return random.pick(`${name} - 1`, `n - ${name}`, `${name} - 2`);
    if (random.oneIn(10))
      return random.pick(`${name} % 3`, `${name} >> 1`, `${name} & 3`, `${name} < 3 ? ${name} : 3`, "m", "0");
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
    const [outer, inner] = [iterators[0], iterators.at(-1)];
    if (random.oneIn(12))
      return random.pick(`X[${outer} * m + ${inner}]`, `X[I[${inner}]]`, "X[w]", `*(X + ${inner})`, "*at");
    if (random.oneIn(4)) return `X[${this.index(iterators)}]`;
    const [row, column] = random.oneIn(3) ? [this.index(iterators), this.index(iterators)] : [outer, inner];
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
      random.pick(
        `(unsigned)(${a} - ${constant}) < ${b}`,
        `(unsigned char)(${a} - ${b}) > ${constant}`,
        `(signed char)(${a} * 40) > 0`,
        `(${a} - ${b}) % 3 == -1`,
        `(${a} ^ 1) < ${b}`,
        `!(${a} & ${constant})`,
        `w > ${b}`,
        `I[1] > ${a}`,
      ),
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
    const inner = iterators.at(-1);
    switch (random.between(0, 24)) {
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
      case 8:
        return `X[w] += ${this.element(iterators)} / 8; ${random.pick("w++;", "w += 2;", `w = ${inner};`, `if (${test()}) w++;`)}`;
      case 9:
        return random.pick(
          `*at++ = ${this.element(iterators)} / 2;`,
          `{ double *row = A[${iterators[0]}]; row[${this.index(iterators)}] -= ${this.element(iterators)} / 8; }`,
        );
      case 10:
        return `${random.pick("", `if (${test()}) `)}s ${random.pick("=", "+=")} ${this.element(iterators)} / 8;`;
      case 11:
        return random.pick(
          `if (${test()}) return;\n${plain()}`,
          `if (${this.element(iterators)} > 0.8) ${canContinue && random.oneIn(2) ? "continue" : "break"};\n${plain()}`,
        );
      case 12:
        return random.pick(
          `I[${this.index(iterators)}] = (I[${inner}] + 1) & 7;`,
          `memset(&${this.element(iterators)}, 0, 2 * sizeof(double));`,
          `memmove(&${this.element(iterators)}, &${this.element(iterators)}, 3 * sizeof(double));`,
        );
      case 13:
        return this.tangle([plain(), plain(), plain()], test);
      default:
        return plain();
    }
  }

  /** Jumps among the parts in any direction, so that a cycle may have several ways in. */
  private tangle(parts: string[], test: () => string): string {
    const { random } = this;
    const first = this.labels + 1;
    this.labels += parts.length;
    const withJump = (part: string, k: number) => {
      const to = random.between(0, parts.length - 1);
      return `at${first + k}: if (${to > k ? test() : "--fuel > 0"}) goto at${first + to};\n${part}`;
    };
    return parts.map(withJump).join("\n");
  }

  /** One nest or two, which `fuse` and `move` need. */
  region(): string {
    const first = this.loop([]);
    if (this.names.length <= 2 || !this.random.oneIn(3)) return first;
    const nests = [first, this.loop([])];
    const test = () => this.random.pick("n > 3", "X[0] > 0");
    return this.random.oneIn(5) ? this.tangle([...nests, "s++;", "s /= 2;"], test) : nests.join("\n");
  }

  private loop(outer: string[]): string {
    const { random } = this;
    const name = this.names.shift() ?? "";
    const iterators = [...outer, name];
    const type = random.pick(...this.types);
    const form = random.pick("up", "up", "up", "up", "up", "up", "down", "countdown", "while", "do");
    const body = Array.from({ length: random.pick(1, 1, 1, 2) }, () =>
      iterators.length < 3 && this.names.length > 0 && random.between(0, 4) >= 2 * iterators.length - 1
        ? this.loop(iterators)
        : this.statement(iterators, form !== "while" && form !== "do"),
    ).join("\n");
    const low = random.pick("0", "0", "1", "2", ...outer, ...(this.signed ? ["-2"] : []));
    const high = random.pick(
      "n",
      "m",
      "n + 1",
      "m / 2",
      "6",
      ...outer,
      random.pick("I[0]", "(n < m ? n : m)"),
    );
    const step = random.pick(1, 1, 1, 2, 3);
    if (this.declareOutside) this.declarations.push(`${type} ${name} = 77;`);
    const start = `${this.declareOutside ? "" : `${type} `}${name} = `;
    if (form === "down") return `for (${start}${high}; ${name} > ${low}; ${name}--) {\n${body}\n}`;
    if (form === "countdown") return `for (${start}${high}; ${name}-- > ${low};) {\n${body}\n}`;
    if (form === "while")
      return `{ ${start}${low};\nwhile (${name} < ${high}) {\n${body}\n${name} += ${step};\n} }`;
    if (form === "do") return `{ ${start}${low};\ndo {\n${body}\n} while (++${name} < ${high}); }`;
    return `for (${start}${low}; ${name} ${random.pick("<", "<", "<=")} ${high}; ${name} += ${step}) {\n${body}\n}`;
  }
}

/** With `signed`, the kernel may be given negative values for `n` and `m`. */
export function randomKernel(random: Random, signed: boolean): string {
  const writer = new Writer(random, random.oneIn(3), signed);
  const region = writer.region();
  const iterators = writer.declarations.map((declaration) => /(\w+) =/.exec(declaration)?.[1]);
  const afterwards = ["s", "w", "at - X", ...iterators]
    .filter(() => random.oneIn(2))
    .map((name, k) => `X[${-900 - k}] = ${name};`);
  const type = () => random.pick(...writer.types);
  return `#include <string.h>
double tick(int, int, int);
void kernel(${type()} n, ${type()} m, int T, double A[][48], double B[][48], double X[], int I[]) {
double s = 3, *at = X + 5; int w = 1, fuel = 4; ${writer.declarations.join(" ")}
${random.oneIn(5) ? region : `#pragma scop\n${region}\n#pragma endscop`}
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
  const siblings = loops.filter((loop) => loop.parent === inner.parent);
  const next = siblings[siblings.indexOf(inner) + 1]?.reference;
  if (next && random.oneIn(2))
    return random.pick(`fuse ${b} ${next}`, `shift ${next} by=2; fuse ${b} ${next}`, "move S1 before=S0");
  if (random.oneIn(5)) {
    const array = random.pick("A", "B", "X");
    const packing = `pack ${array} at=${b}`;
    return random.pick(packing, packing, `${packing}; parallel ${a ?? b}`, `pack ${array}`);
  }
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
    `vectorize ${b} width=${random.pick(2, 4)}`,
    "expand s",
    "expand t",
    "auto tile=3",
    "auto",
    `promote ${b}`,
    `tile ${b} size=${size()} origin=start`,
    `cut ${b} at=${random.pick("n/2", "m-1", a ?? "0")}`,
    `shift ${b} by=${random.pick("-1", "m")}`,
    `unroll ${b} where="${b.replace(/.*\.|@.*/g, "")} >= 0 && ${b.replace(/.*\.|@.*/g, "")} < 2"`,
  ];
  const paired = [
    `interchange ${a} ${b}`,
    `tile ${a} ${b} size=${size()},${size()}`,
    `skew ${b} by=${a} factor=${random.pick(-1, 1, 2)}`,
    `matrix ${a} ${b} by="${random.pick("[[1,1],[1,0]]", "[[2,1],[1,1]]", "[[1,0],[1,-1]]")}"`,
    `jam ${a} factor=${random.pick(2, 3)}`,
    `coalesce ${a} ${b}`,
    `wavefront ${a} ${b}`,
    `tile ${a} ${b} size=3,${size()}; isolate ${a} ${b}`,
  ];
  return a && !random.oneIn(3) ? random.pick(...paired) : random.pick(...alone);
}
