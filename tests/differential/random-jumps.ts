/** Random kernels that cannot be one region: jumps in all directions, among statements that a region may not hold. */

import type { Random } from "./random-kernel.js";

const iterators = ["i", "j"];
const labelCount = 3;

interface Place {
  depth: number;
  /** The loops around it. */
  loops: number;
  canBreak: boolean;
  /** The values that the `switch` around it has no case for yet. */
  cases: string[];
}

class Writer {
  /** Those that are not placed yet, so that a jump to one goes forward. */
  readonly labels = Array.from({ length: labelCount }, (_, k) => `at${k}`);
  private names = 0;
  private hasPragmas = false;

  constructor(private readonly random: Random) {}

  private condition({ loops }: Place): string {
    const { random } = this;
    const value = random.pick("n", "m", "w", ...iterators.slice(0, loops));
    return random.pick(`${value} > ${random.between(0, 4)}`, `${value} % 2`, `X[${value}] > 0`, "m < n");
  }

  private assignment({ loops }: Place): string {
    const { random } = this;
    const at = () => random.pick("w", "3", ...iterators, ...Array(4).fill(iterators[loops - 1] ?? "0"));
    return random.pick(
      `X[${at()}] = X[${at()}] / 2 + ${++this.names};`,
      `A[${at()}][${at()}] += X[${at()}] / 4;`,
      `s = s / 2 + X[${at()}];`,
      `X[${at()}] -= s / 4;`,
      random.pick(`w = ${at()};`, "w = 2;", `tick(i, j, w);`),
    );
  }

  private jump(place: Place): string {
    const { random } = this;
    const label = `at${random.between(0, labelCount - 1)}`;
    const jumps = [`goto ${label};`, `goto ${label};`, "goto end;", "return;"];
    if (place.canBreak) jumps.push("break;", "break;");
    if (place.loops > 0) jumps.push("continue;");
    const jump = random.pick(...jumps);
    if (jump.includes(label) && !this.labels.includes(label)) return `if (--fuel > 0) ${jump}`;
    return random.oneIn(6) ? jump : `if (${this.condition(place)}) ${jump}`;
  }

  private loop(place: Place): string {
    const name = iterators[place.loops];
    const high = this.random.pick("n", "m", "3");
    const body = this.body({ ...place, loops: place.loops + 1, canBreak: true });
    return this.random.pick(
      `for (${name} = 0; ${name} < ${high}; ${name}++) ${body}`,
      `for (${name} = 0; ${name} < ${high}; ${name}++) ${body}`,
      `for (${name} = ${high}; ${name} > 0; ${name}--) ${body}`,
      `while (${name}++ < ${high}) ${body}`,
      `do ${body} while (++${name} < ${high});`,
    );
  }

  private statement(place: Place): string {
    const { random } = this;
    const inside = { ...place, depth: place.depth + 1 };
    const kind = random.between(0, place.depth < 3 ? 13 : 5);
    if (kind <= 3) return this.assignment(place);
    if (kind <= 5) return this.jump(place);
    if (kind === 6) return `if (${this.condition(place)}) ${this.block(inside)} else ${this.body(inside)}`;
    if (kind === 7) return this.block(inside);
    if (kind === 8) {
      const cases = ["default", "case 2", "case 1", "case 0"];
      return `switch (${random.pick("m", "n % 3", "w")}) ${this.block({ ...inside, canBreak: true, cases })}`;
    }
    return place.loops < iterators.length ? this.loop(inside) : this.assignment(place);
  }

  private labelled(place: Place): string {
    const { random } = this;
    const isRare = place.loops > 0;
    const labels = [];
    if (random.oneIn(isRare ? 12 : 2)) labels.push(...place.cases.splice(-1));
    if (random.oneIn(isRare ? 16 : 4)) labels.push(...this.labels.splice(0, 1));
    return `${labels.map((label) => `${label}: `).join("")}${this.statement(place)}`;
  }

  private body(place: Place): string {
    return this.random.oneIn(2) ? this.labelled(place) : this.block(place);
  }

  block(place: Place, length = this.random.between(1, 3)): string {
    const { random } = this;
    const lines = Array.from({ length }, () => {
      const name = `name${++this.names}`;
      const obstacle = random.oneIn(8) ? random.pick(`static int ${name};\n`, `typedef int ${name};\n`) : "";
      return obstacle + this.labelled(place);
    });
    if (!this.hasPragmas && place.depth < 2 && random.oneIn(8)) {
      this.hasPragmas = true;
      const first = random.between(0, length - 1);
      lines.splice(random.between(first + 1, length), 0, "#pragma endscop");
      lines.splice(first, 0, "#pragma scop");
    }
    return `{\n${lines.join("\n")}\n}`;
  }
}

export function randomJumps(random: Random): string {
  const writer = new Writer(random);
  const body = writer.block({ depth: 0, loops: 0, canBreak: false, cases: [] }, random.between(3, 6));
  const afterwards = ["s", "w", ...iterators]
    .filter(() => random.oneIn(2))
    .map((name, k) => `X[${-1 - k}] = ${name};`);
  return `double tick(int, int, int);
void kernel(int n, int m, int T, double A[][48], double B[][48], double X[]) {
double s = 3; int i = 0, j = 0, w = 1, fuel = 4;
${body}
${writer.labels.map((label) => `${label}: `).join("")}s += 1;
end: ${afterwards.join(" ")};
}
`;
}
