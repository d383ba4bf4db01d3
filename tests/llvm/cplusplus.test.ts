/** IR of C++ files: the output replaces the whole file where C can hold it, and otherwise one function. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, engine, needing, patiently, run, succeeded } from "./support.js";

const tools = needing("clang++-19", "objcopy");

const irOfCpp = (source: string, level: string) =>
  run(
    "clang++-19",
    [
      ...level.split(" "),
      "-w",
      "-fno-vectorize",
      "-fno-slp-vectorize",
      "-S",
      "-emit-llvm",
      "-xc++",
      "-o-",
      "-",
    ],
    source,
  );

const outputOf = (ir: string) => run(compile("clang++-19", "-w", { "input.ll": ir }), []);

const generate = (source: string, name?: string) =>
  engine.codegen({ source, from: "llvm", function: name, steps: "reverse i", fallback: "trap" }, patiently);

const withConstructors = `#include <cstdio>
struct Loud {
  int id;
  Loud(int id) : id(id) { std::printf("make %d\\n", id); }
  ~Loud() { std::printf("end %d\\n", id); }
};
struct Table {
  double w[8];
  Table() { for (int k = 0; k < 8; k++) w[k] = k * k; }
};
static Loud late(1);
static Loud early __attribute__((init_priority(200)))(2);
static Table table;
__attribute__((constructor)) static void first() { std::puts("first"); }
__attribute__((destructor)) static void one() { std::puts("one"); }
__attribute__((destructor)) static void two() { std::puts("two"); }
void scale(int n, double *__restrict A) { for (int i = 0; i < n; i++) A[i] *= table.w[i]; }
int main() {
  double A[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  scale(8, A);
  std::printf("%g %g\\n", A[2], A[7]);
}`;

test("constructors and destructors run in their order", tools, async () => {
  const ir = irOfCpp(withConstructors, "-O0 -g -fno-exceptions");
  const { code = "", diagnostics } = succeeded(await generate(ir, "scale"));
  assert.deepEqual(diagnostics, []);
  assert.match(code, /i--/);
  for (const compiler of ["cc", "clang-19"]) {
    compile(compiler, "-O2 -c", { "output.c": code }, "output.o");
    assert.equal(run(compile("clang++-19", "output.o", {}), []), outputOf(ir));
  }
});

const program = (storage: string) => `#include <iostream>
#include <vector>
std::vector<double> weights(8, 0.5);
${storage} double offset = weights.size();
int calls;
static const double taps[8] = {1, 2, 3, 4, 5, 6, 7, 8};
template <class T> T twice(T x) { return x + x; }
namespace solver {
__attribute__((noinline)) void step(int n, double *__restrict A) {
  calls++;
#pragma nounroll
  for (int i = 0; i < n; i++) A[i] = twice(A[i]) * taps[i] + offset;
}
}
void step(float *A) { *A = 0; }
int main(int count, char **) {
  std::vector<double> A(weights);
  solver::step(8, A.data());
  std::cout << A[0] << ' ' << A[7] << ' ' << calls << ' ' << taps[count] << ' ' << offset << '\\n';
}`;

for (const level of ["-O0 -g", "-O1 -g"]) {
  test(`at ${level} one function is linked beside the rest of its file`, tools, async () => {
    const ir = irOfCpp(program(""), level);
    const { code = "", diagnostics } = succeeded(await generate(ir, "solver::step"));
    const symbol = "_ZN6solver4stepEiPd";
    assert.match(diagnostics[0].notes[0], new RegExp(`defines only \`${symbol}\``));
    assert.match(code, /i--/);
    compile("cc", "-O2 -c", { "step.c": code }, "step.o");
    assert.deepEqual(run("nm", ["-g", "--defined-only", "-j", "step.o"]).trim(), symbol);
    compile("clang++-19", "-w -c", { "input.ll": ir }, "rest.o");
    run("objcopy", [`--weaken-symbol=${symbol}`, "rest.o"]);
    assert.equal(run(compile("clang++-19", "rest.o step.o", {}), []), outputOf(ir));
  });
}

test("a static variable that the rest of the file sets is never copied", tools, async () => {
  const ir = irOfCpp(program("static"), "-O0 -g");
  const { code = "", diagnostics } = succeeded(await generate(ir, "solver::step"));
  assert.match(diagnostics.find((one) => one.code === "private-symbol")?.message ?? "", /`offset`/);
  compile("cc", "-c", { "step.c": code }, "step.o");
  assert.match(run("nm", ["-u", "step.o"]), /_ZL6offset/);
});

test("a name must fit one function, and the whole file is refused", tools, async () => {
  const ir = irOfCpp(program(""), "-O1");
  const answers = [await generate(ir, "step"), await generate(ir, "tep"), await generate(ir)];
  assert.deepEqual(
    answers.map(({ status, diagnostics }) => [status, diagnostics[0].code]),
    [
      [2, "ambiguous-function"],
      [2, "unknown-function"],
      [1, "unsupported-ir"],
    ],
  );
  assert.match(answers[0].diagnostics[0].notes.join(), /`_Z4stepPf`, which is `step\(float\*\)`/);
  assert.match(answers[2].diagnostics[0].notes.join(), /--function/);
});
