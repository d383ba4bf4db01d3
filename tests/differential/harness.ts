/**
 * Runs kernels and their rewrites, compiled by the system's C compiler, and compares all of their memory.
 *
 * A kernel is `void NAME(integers…, floats…, arrays…)`. Each array is the middle of a larger buffer, so a stray
 * write on either side shows. Kernels may call `double tick(int, int, int)`, which records its calls.
 */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createEngine } from "../../wasm_bindings/src/node.js";
import type { CodegenRequest } from "../../wasm_bindings/src/protocol.js";

export interface Comparison {
  /** Two C files that define `kernel`. */
  before: string;
  after: string;
  /** They are C++, and `kernel` is `extern "C"`. All such files share one translation unit, so `names` is needed. */
  isCpp?: boolean;
  /** Values to try. Other integers take small ones. */
  values?: Record<string, (number | string)[]>;
  /** Further layouts of the arrays, such as `{ B: "A + 1" }`. */
  overlaps?: Record<string, string>[];
  /** C expressions of tick's `a`, `b`, `c`, by which its calls must be sorted in `after` and not in `before`. */
  order?: string;
  /** Lines for the compiler to see before both files. */
  prelude?: string;
  /** All that the files declare at file scope besides `kernel`. Given these, they compile far sooner. */
  names?: string[];
  /** For reassociated sums: the relative error allowed in arrays of `double`. */
  tolerance?: number;
}

const compiler = process.env.CC ?? "cc";

/** A compiler and its options. */
export type Build = [compiler: string, ...flags: string[]];

/** Both compilers with threads, with vector pragmas alone, and with every pragma ignored. */
export const everyBuild = ["gcc", "clang-19"].flatMap((name) =>
  ["-fopenmp", "-fopenmp-simd", "-fno-openmp"].map((mode): Build => [name, "-O2", mode]),
);

const words = 1 << 14;
const smallValues = [0, 1, 2, 3, 5, 8, 13];
const maxCalls = 60;

function run(command: string, args: string[], cwd: string) {
  return spawnSync(command, args, {
    cwd,
    encoding: "utf8",
    env: { ...process.env, OMP_NUM_THREADS: "3", OMP_WAIT_POLICY: "passive" },
    timeout: 300_000,
  });
}

function inFolder<T>(use: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), "polyplay-"));
  try {
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The compiler's complaints about `source`, or "" if it compiles. */
export function compileErrors(source: string, flags: string[]): string {
  return inFolder((folder) => {
    writeFileSync(join(folder, "file.c"), source);
    const done = run(compiler, [...flags, "file.c"], folder);
    return done.status === 0 ? "" : (done.error?.message ?? done.stderr);
  });
}

/** Without OpenMP the pragmas are ignored, and the loops run on one thread. */
const hasOpenMp = compileErrors("int main(void) { return 0; }", ["-fopenmp"]) === "";
assert.ok(hasOpenMp || !process.env.CI, `${compiler} has no OpenMP`);

/** `auto` leaves small inputs to the original code, and these tests have no others. */
export async function withoutBypass(request: CodegenRequest, engine = createEngine()) {
  const result = await engine.codegen(request);
  const { steps } = request;
  const bypasses =
    typeof steps === "string" && /\bauto *(;|$)/.test(steps) && result.code?.includes("bypass work=");
  return bypasses ? engine.codegen({ ...request, steps: `${steps}; bypass work=0` }) : result;
}

export async function rewrite(request: CodegenRequest): Promise<string> {
  const result = await withoutBypass({ pure: ["tick"], ...request });
  assert.equal(result.status, 0, JSON.stringify(result.diagnostics));
  assert.deepEqual(
    result.diagnostics.filter(({ code }) => code === "rule-failed"),
    [],
  );
  return result.code ?? "";
}

function signatureOf(source: string) {
  const list = /void\s+kernel\s*\(([^{]*)\)\s*\{/.exec(source)?.[1] ?? "";
  return list.split(",").map((text) => {
    const parts = (text.split("[")[0]?.match(/\w+/g) ?? []).filter(
      (word) => !/^(const|restrict)$/.test(word),
    );
    const type = parts.slice(0, -1).join(" ");
    return { name: parts.at(-1) ?? "", type, isArray: /[[*]/.test(text), isFloat: /double|float/.test(type) };
  });
}

/** All combinations of the values, or evenly spread ones if there are too many. */
function rowsOf(lists: (number | string)[][]): (number | string)[][] {
  const count = lists.reduce((product, list) => product * list.length, 1);
  return Array.from({ length: Math.min(count, maxCalls) }, (_, k) => {
    let index = count <= maxCalls ? k : (k * 7919 + count - 1) % count;
    return lists.map((list) => {
      const value = list[index % list.length] ?? 0;
      index = Math.floor(index / list.length);
      return value;
    });
  });
}

function checkFunction(comparison: Comparison, index: number): string {
  const parameters = signatureOf(comparison.before);
  const arrays = parameters.filter((p) => p.isArray);
  const integers = parameters.filter((p) => !p.isArray && !p.isFloat);
  const rows = rowsOf(integers.map((p) => comparison.values?.[p.name] ?? smallValues));
  const types = parameters.map((p) => (p.isArray ? "void *" : p.type)).join(", ");
  const calls = [{} as Record<string, string>, ...(comparison.overlaps ?? [])].map(
    (layout, k) =>
      `if (layout == ${k}) (side ? after${index} : before${index})(${parameters.map((p) => (p.isFloat && !p.isArray ? "1.25" : (layout[p.name] ?? p.name))).join(", ")});`,
  );
  return `
void before${index}(${types}), after${index}(${types});
static void key${index}(long long a, long long b, long long c) {
  ${integers.map((p, k) => `long long ${p.name} = row[${k}];`).join(" ")}
  long long key[8] = {${comparison.order ?? 0}};
  note_key(key);
}
static void call${index}(int side, int layout) {
  ${integers.map((p, k) => `long long ${p.name} = row[${k}];`).join(" ")}
  ${arrays.map((p, k) => `${p.type} *${p.name} = (${p.type} *)(memory[side][${k}] + WORDS / 2);`).join(" ")}
  ${calls.join("\n  ")}
}
static void check${index}(void) {
  static const long long rows[][8] = {${rows.map((row) => `{${row.join(", ") || 0}}`).join(", ")}};
  ${arrays.map((p, k) => `FILL(${k}, ${p.type}, ${p.isFloat ? "next() % 2001 / 1000.0 - 1" : "next() % 8"});`).join(" ")}
  key_of = ${comparison.order ? `key${index}` : 0};
  compare(call${index}, rows, ${rows.length}, ${integers.length}, ${calls.length}, ${arrays.length}, ${comparison.tolerance ?? 0});
}`;
}

/** Each check runs in a process of its own, so that a crash is one kernel's failure. */
const driver = String.raw`
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define WORDS ${words}
#define FILL(k, T, value) for (size_t e = 0; e < sizeof start[0] / sizeof(T); e++) ((T *)start[k])[e] = value
static uint64_t start[8][WORDS], memory[2][8][WORDS], state = 1, ticks;
static const long long *row;
static long long last_key[8];
static int sorted, has_key;
static void (*key_of)(long long, long long, long long);
static uint64_t next(void) { return (state = state * 6364136223846793005u + 1) >> 33; }
static long long floord(long long a, long long b) { return a / b - (a % b < 0); }
static void note_key(const long long *key) {
  int k = 0;
  while (k < 7 && key[k] == last_key[k]) k++;
  if (has_key && key[k] < last_key[k]) sorted = 0;
  memcpy(last_key, key, sizeof last_key);
  has_key = 1;
}
double tick(int a, int b, int c) {
  uint64_t hash = ((a * 1000003ull + b) * 1000003ull + c + 1) * 0x9e3779b97f4a7c15u;
  __atomic_fetch_add(&ticks, hash ^ hash >> 29, __ATOMIC_RELAXED);
  if (key_of) key_of(a, b, c);
  return a * 0.5 - b * 0.25 + c;
}
static void fail(const char *why, int integers, int layout) {
  printf("%s, in layout %d with integers", why, layout);
  for (int k = 0; k < integers; k++) printf(" %lld", row[k]);
  fflush(stdout);
  _exit(0);
}
static int differ(int arrays, double tolerance) {
  if (!memcmp(memory[0], memory[1], arrays * sizeof start[0])) return 0;
  const double *x = (double *)memory[0], *y = (double *)memory[1];
  for (int k = 0; tolerance > 0 && k < arrays * WORDS; k++)
    if (memcmp(x + k, y + k, 8) && !(fabs(x[k] - y[k]) <= tolerance * (1 + fabs(x[k])))) return 1;
  return tolerance == 0;
}
static void compare(void (*call)(int, int), const long long (*rows)[8], int count, int integers, int layouts,
                    int arrays, double tolerance) {
  int reordered = 0;
  for (int k = 0; k < count * layouts; k++) {
    uint64_t seen[2];
    row = rows[k / layouts];
    for (int side = 0; side < 2; side++) {
      memcpy(memory[side], start, arrays * sizeof start[0]);
      ticks = has_key = 0;
      sorted = 1;
      call(side, k % layouts);
      seen[side] = ticks;
      reordered |= !sorted;
    }
    if (differ(arrays, tolerance)) fail("the memory differs", integers, k % layouts);
    if (seen[0] != seen[1]) fail("other iterations ran", integers, k % layouts);
    if (!sorted && k % layouts == 0) fail("the order is wrong", integers, 0);
  }
  if (key_of && !reordered) fail("the original has that order already", 0, 0);
}
static void isolated(void (*check)(void)) {
  int status;
  fflush(stdout);
  if (!fork()) {
    dup2(1, 2);
    alarm(100);
    check();
    _exit(0);
  }
  wait(&status);
  if (status) printf("it stopped with status %d", status);
  putchar('\f');
}
`;

/** Kernels whose other names are known can share a translation unit, which compiles far sooner. */
function translationUnits(comparisons: Comparison[]): { units: string[]; cppUnit: string } {
  const units = ["double tick(int, int, int);\n"];
  let cppUnit = "";
  comparisons.forEach((comparison, index) => {
    const { names, prelude = "", before } = comparison;
    for (const side of ["before", "after"] as const) {
      const renamed = comparison[side].replace(/\w+/g, (word) =>
        names?.includes(word) ? `${word}_${side}${index}` : word,
      );
      const own = `${prelude}\n#line 1 "${side}${index}.c"\n${renamed}\n`;
      const macros = [...own.matchAll(/^\s*#\s*define\s+(\w+)/gm)].map((match) => match[1]);
      const text = [
        `#define kernel ${side}${index}`,
        own,
        ...["kernel", ...macros].map((name) => `#undef ${name}\n`),
      ].join("\n");
      if (comparison.isCpp) {
        cppUnit += text;
      } else if (names || (!prelude && !/^\s*(.*static|typedef|struct|#\s*(define|if))/m.test(before))) {
        units[0] += text;
      } else {
        units.push(`double tick(int, int, int);\n${text}`);
      }
    }
  });
  return { units, cppUnit };
}

const plainBuild: Build = [compiler, ...(hasOpenMp ? ["-fopenmp"] : [])];

/** For each comparison, what went wrong in the first build in which anything did, or "". */
export function compareAll(comparisons: Comparison[], builds = [plainBuild]): string[] {
  return inFolder((folder) => {
    const main = `int main(void) { ${comparisons.map((_, k) => `isolated(check${k});`).join(" ")} return 0; }\n`;
    writeFileSync(join(folder, "driver.c"), driver + comparisons.map(checkFunction).join("\n") + main);
    const driven = run(compiler, ["-std=gnu11", "-w", "-c", "driver.c"], folder);
    assert.equal(driven.status, 0, driven.error?.message ?? driven.stderr);
    const { units, cppUnit } = translationUnits(comparisons);
    writeFileSync(join(folder, "unit.cpp"), cppUnit);
    const files = units.map((text, k) => {
      writeFileSync(join(folder, `unit${k}.c`), text);
      return `unit${k}.c`;
    });
    const flags = [
      ...["-std=gnu11", "-w", "-ffp-contract=off", "-Werror=implicit-function-declaration"],
      ...["-fsanitize=signed-integer-overflow,integer-divide-by-zero", "-fsanitize-undefined-trap-on-error"],
    ];
    const answersOf = (build: Build): string[] => {
      const [command, ...options] = build;
      const labelled = (answer: string) => answer && `${build.join(" ")}: ${answer}`;
      const cppFlags = [
        ...flags.slice(1),
        ...options,
        "-std=gnu++20",
        "-D_GLIBCXX_ASSERTIONS",
        "-c",
        "unit.cpp",
      ];
      const cpp = cppUnit ? run(command, cppFlags, folder) : undefined;
      const objects = ["driver.o", ...files, ...(cpp ? ["unit.o", "-lstdc++"] : [])];
      const built = cpp?.status
        ? cpp
        : run(command, [...flags, ...options, ...objects, "-o", "check", "-lm"], folder);
      assert.ifError(built.error);
      if (built.status === 0) {
        const answers = run(join(folder, "check"), [], folder).stdout.split("\f");
        return comparisons.map((_, k) =>
          labelled(k + 1 < answers.length ? (answers[k] ?? "") : "it did not run"),
        );
      }
      if (comparisons.length === 1) return [labelled(`it does not compile: ${built.stderr}`)];
      const half = comparisons.length >> 1;
      return [comparisons.slice(0, half), comparisons.slice(half)].flatMap((some) =>
        compareAll(some, [build]),
      );
    };
    const answers = builds.map(answersOf);
    return comparisons.map((_, k) => answers.find((list) => list[k])?.[k] ?? "");
  });
}
