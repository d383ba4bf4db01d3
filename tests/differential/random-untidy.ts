/**
 * Random kernels in C as people write it: pointers to locals, nested declarations, helper functions, macros
 * under `#if`, and OpenMP pragmas of their own.
 *
 * A kernel has no undefined behaviour and no race, and its result does not depend on the number of threads,
 * whether or not `FAST` and `DEBUG` are defined. It may depend on which pragmas the compiler honours.
 */

import type { Random } from "./random-kernel.js";
import { array, Expressions, type Place, type Surroundings, scalar, without } from "./random-places.js";

/** All that a kernel declares at file scope. */
export const untidyNames = "word G H L twice peek poke ticket own load add".split(" ");

function preamble(random: Random): string {
  const chosen = (name: string, fast: string, slow: string) =>
    random.pick(
      `#define ${name} ${slow}`,
      `#ifdef FAST\n#define ${name} ${fast}\n#else\n#define ${name} ${slow}\n#endif`,
      `#if !defined(FAST)\n#define ${name} ${slow}\n#else\n#define ${name} ${fast}\n#endif`,
    );
  const threadLocal = ["static _Thread_local unsigned L;", "static __thread unsigned L;"];
  const threadPrivate = "static unsigned L;\n#pragma omp threadprivate(L)";
  return `#define PRAGMA(words) _Pragma(#words)
#define S_PLUS(x) (s + (x))
${chosen("OFFSET", "2", "1")}
${chosen("SCALE", "5u", "3u")}
${chosen("MIX(a, b)", "((a) | (b))", "((a) - (b))")}
${chosen("UPDATE(x, e)", "x ^= (e)", "do { (x) += (e); } while (0)")}
#ifdef DEBUG
#define TRACE(k, x) R[k] = (x)
#else
#define TRACE(k, x)
#endif
#ifdef MAY_OVERLAP
#define RESTRICT
#else
#define RESTRICT restrict
#endif
typedef unsigned word;
${random.pick("static ", "")}unsigned G = 1, H[20];
${random.pick("static unsigned L;", "static unsigned L;", random.pick(...threadLocal), threadPrivate)}
static unsigned twice(unsigned x) { return 2 * x; }
static unsigned peek(void) { return ${random.pick("G", "G + H[1]", "twice(G)")}; }
static void poke(unsigned x) { ${random.pick("G = x", "G += x", "H[x % 4] = x", "L ^= x")}; }
static unsigned ticket(void) { static unsigned next; return next++; }
static unsigned own(void) { return L; }
static unsigned load(const unsigned *from) { return *from; }
static void add(unsigned *to, unsigned x) { *to += x; }`;
}

const plain = { addressable: true, local: true };

class UntidyWriter {
  /** Whether the result rests on the arrays being apart. */
  hasThreads = false;
  /** Set while a `#pragma scop` is still to be placed inside a loop. */
  wantsInnerRegion = false;

  constructor(private readonly random: Random) {}

  /** The text of a declaration, and what it lets later statements use. */
  private declaration(around: Surroundings, name: string): [string, Place] {
    const { random } = this;
    const expressions = new Expressions(random, without(around, name));
    const value = expressions.value(1);
    const constant = { writable: false };
    const scalars: [string, Place][] = [
      [`${random.pick("unsigned", "word")} ${name} = ${value};`, scalar(name, plain)],
      [`unsigned ${name}; ${name} = ${value};`, scalar(name, plain)],
      [
        `${random.pick("unsigned char", "unsigned long", "register unsigned")} ${name} = ${value};`,
        scalar(name),
      ],
      [`const unsigned ${name} = ${value};`, scalar(name, { ...constant, addressable: true })],
      [`typedef const word ${name}_type; ${name}_type ${name} = ${value};`, scalar(name, constant)],
      [`enum { ${name} = 7 };`, scalar(name, constant)],
      [`volatile unsigned ${name} = ${value};`, scalar(name)],
      [`static unsigned ${name} = 5;`, scalar(name, { addressable: true, writable: !around.owner })],
    ];
    // A macro reads whichever `s` is in scope.
    if (name === "s" || random.oneIn(2)) return random.pick(...scalars, ...scalars.slice(0, 2));
    const filled = `for (int f = 0; f < n + m + 4; f++) ${name}[f] = f + ${value};`;
    return random.pick<[string, Place]>(
      [
        `${random.pick("int", "long")} ${name} = (${value}) & 255;`,
        scalar(name, { signed: true, local: true }),
      ],
      [
        `unsigned *${random.pick("", "const ")}${name} = ${expressions.address(true)};`,
        scalar(name, {
          text: () => `${random.pick(`*${name}`, `${name}[0]`)}`,
          addressable: true,
          serial: true,
        }),
      ],
      [`unsigned ${name}[20] = {${value}, 2};`, array(name, { addressable: true })],
      [`unsigned ${name}[${random.pick("20", "n + m + 4")}]; ${filled}`, array(name, { addressable: true })],
      [`static const unsigned ${name}[20] = {3, 1, 4, 1, 5};`, array(name, constant)],
      [
        `unsigned char ${name}[] = "twenty letters or more";`,
        array(name, { text: (index) => `${name}[${random.oneIn(3) ? `sizeof ${name} - 2` : index()}]` }),
      ],
      [
        `_Alignas(256) unsigned ${name}[3] = {0};`,
        scalar(name, { ...constant, text: () => `(unsigned)((unsigned long)${name} % 256)` }),
      ],
      [
        `struct { unsigned a, b; } ${name} = {${value}, 1};`,
        scalar(name, { text: () => `${name}.${random.pick("a", "b")}`, addressable: true }),
      ],
    );
  }

  block(outer: Surroundings, depth: number): string {
    const { random } = this;
    const isRegion = this.wantsInnerRegion && outer.iterators.length === 1 && depth > 0;
    if (isRegion) this.wantsInnerRegion = false;
    let around = outer;
    const unused = ["s", "t", "u", "v", "G"].filter((name) => !outer.sums?.includes(name));
    const lines: string[] = [];
    const count = random.between(1, 3);
    for (let k = 0; k < count; k++) {
      if (random.oneIn(3)) {
        const name = unused.splice(random.between(0, unused.length - 1), 1)[0] ?? "w";
        const [text, place] = this.declaration(around, name);
        lines.push(text);
        around = { ...around, places: [...without(around, name).places, place] };
      }
      const needsLoop = k === 0 && (isRegion || outer.iterators.length === 0);
      lines.push(needsLoop ? this.loop(around, depth) : this.statement(around, depth));
    }
    return (isRegion ? ["#pragma scop", ...lines, "#pragma endscop"] : lines).join("\n");
  }

  private statement(around: Surroundings, depth: number): string {
    const { random } = this;
    const expressions = new Expressions(random, around);
    const braced = () => `{\n${this.block(around, depth - 1)}\n}`;
    if (depth > 0 && around.iterators.length < 3 && random.oneIn(2)) return this.loop(around, depth);
    if (depth > 0 && random.oneIn(5)) {
      if (random.oneIn(3)) return braced();
      return `if (${expressions.condition()}) ${braced()}${random.oneIn(2) ? ` else ${braced()}` : ""}`;
    }
    if (random.oneIn(15))
      return `#ifdef ${random.pick("FAST", "DEBUG", "_OPENMP")}\n${expressions.statement()}\n#endif`;
    if (around.owner && !around.inLanes && random.oneIn(10))
      return `{\n#pragma omp ${random.pick("atomic", "critical")}\nR[0] += ${expressions.value(1)};\n}`;
    return expressions.statement();
  }

  private loop(around: Surroundings, depth: number): string {
    const { random } = this;
    const name = "ijk"[around.iterators.length] ?? "l";
    const inner = { ...around, iterators: [...around.iterators, name] };
    // The function's own iterators are shared between threads.
    const start = `${around.owner || !random.oneIn(3) ? "int " : ""}${name} = `;
    if (!around.owner && random.oneIn(5)) return this.authorsLoop(inner, start, depth);
    const header = random.oneIn(6)
      ? `for (${start}n; ${name} > 0; ${name}--)`
      : `for (${start}${random.pick("0", "0", "1")}; ${name} < ${random.pick("n", "n", "m", "4", ...around.iterators)}; ${name}++)`;
    const hint = random.oneIn(15) ? this.pragma(random.pick("GCC unroll 2", "acc parallel loop")) : "";
    if (random.oneIn(5)) return `${hint}${header}\n${new Expressions(random, inner).statement()}`;
    return `${hint}${header} {\n${this.block(inner, depth - 1)}\n}`;
  }

  private pragma(words: string): string {
    const line = `#pragma ${words}\n`;
    return this.random.pick(
      line,
      line,
      `_Pragma("${words}")\n`,
      `PRAGMA(${words})\n`,
      `#ifdef ${this.random.pick("_OPENMP", "FAST")}\n${line}#endif\n`,
    );
  }

  /** A loop under an OpenMP pragma. It is never empty, which would leave `lastprivate` unspecified. */
  private authorsLoop(around: Surroundings, start: string, depth: number): string {
    const { random } = this;
    this.hasThreads = true;
    const owner = around.iterators.at(-1);
    const construct = random.pick("parallel for", "parallel for", "parallel for simd", "simd", "for");
    const inLanes = construct.endsWith("simd");
    const shared = around.places.filter((place) => !place.serial);
    const clauses = new Map<Place, string>();
    for (const place of shared.filter((one) => one.local && one.writable && random.oneIn(2))) {
      const kinds = ["private(", "lastprivate(", "reduction(+:", ...(inLanes ? [] : ["firstprivate("])];
      clauses.set(place, random.pick(...kinds));
    }
    const sums = [...clauses].filter(([, kind]) => kind.startsWith("reduction")).map(([place]) => place.name);
    const others = shared
      .filter((place) => !clauses.has(place))
      .map((place) => ({ ...place, writable: false }));
    const inside = { ...around, places: others, owner, inLanes, sums: sums.length > 0 ? sums : undefined };
    const copies = [...clauses.keys()].filter((place) => !sums.includes(place.name));
    const first = copies.map(
      (place) => `${place.name} = (${new Expressions(random, inside).value(1)}) & 255;\n`,
    );
    const body = this.block({ ...inside, places: [...others, ...copies] }, depth - 1);
    // Without `monotonic`, what `lastprivate` leaves varies from run to run under Clang.
    const words = [
      `omp ${construct}`,
      ...[...clauses].map(([place, kind]) => `${kind}${place.name})`),
      ...(construct === "simd"
        ? []
        : [random.pick("", "", "schedule(monotonic: dynamic)", "schedule(static, 2)")]),
    ].join(" ");
    const loop = `for (${start}0; ${owner} <= ${random.pick("n", "m")}; ${owner}++) {\n${first.join("")}{\n${body}\n}\n}`;
    if (construct === "for") return `{\n#pragma omp parallel\n{\n#pragma ${words}\n${loop}\n}\n}`;
    return this.pragma(words.trim()) + loop;
  }
}

/** `overlaps` says whether the arrays may overlap, given that `MAY_OVERLAP` is defined. */
export function randomUntidyKernel(random: Random): { source: string; overlaps: boolean } {
  const writer = new UntidyWriter(random);
  const marks = random.pick("none", "around", "around", "inside");
  writer.wantsInnerRegion = marks === "inside";
  const pointee = random.pick("s", "t", "G", "X[2]", "");
  const places = [
    array("H", { addressable: true }),
    scalar("L", { serial: true }),
    scalar("G", { addressable: true }),
    ...(pointee ? [scalar("p", { text: () => "*p", serial: true })] : []),
    scalar("s", plain),
    scalar("t", plain),
  ];
  const region = writer.block({ places, iterators: [] }, 3);
  const observed = (...values: string[]) => values.filter(() => random.oneIn(2));
  const afterwards = observed("s", "t", "i", "j", "G", "peek()", "H[2]", "L", pointee ? "*p" : "k").map(
    (value, k) => (random.oneIn(3) ? `TRACE(${k + 4}, ${value});` : `R[${k + 4}] = ${value};`),
  );
  const qualifier = random.pick("", "RESTRICT");
  const source = `${preamble(random)}
void kernel(int n, int m, unsigned A[${qualifier}][24], unsigned B[${qualifier}][24], unsigned X[], unsigned R[]) {
unsigned s = 3, t = n${pointee ? `, *p = &${pointee}` : ""};
int i = -1, j = -1, k = -1;
R[1] = G + H[0] + L; L += n;
{
${marks === "around" ? `#pragma scop\n${region}\n#pragma endscop` : region}
}
${afterwards.join("\n")}
}
`;
  return { source, overlaps: !writer.hasThreads };
}
