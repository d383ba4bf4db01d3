// What calls may do, and which never return.
#include <algorithm>

#include "reading.h"

namespace polyplay {
namespace {

using enum CallEffect;

CallEffect effect(const std::string& source, const std::string& name, const ReadOptions& options = {}) {
  const Read read(source, options);
  return read.program.calls[read.variable(name).index].effect;
}

TEST(CallEffects, ComeFromBodies) {
  const std::vector<std::pair<std::string, CallEffect>> cases = {
      {"double t[2] = {x, 1}; for (int i = 0; i < 2; i++) t[i] *= sqrt(x); return t[0] + table[1];", kNone},
      {"return x > 1 ? x * f(x - 1, p) : 1;", kNone},
      {"double t; modf(x, &t); return t;", kNone},
      {"return p[1] + *(p + 2) + *p++;", kReadsArguments},
      {"p[0] += x; return 0;", kUsesArguments},
      {"return modf(x, p);", kUsesArguments},
      {"return global;", kReadsAnything},
      {"p = &global; return *p;", kReadsAnything},
      {"return *far;", kReadsAnything},
      {"return *p = global;", kAnything},
      {"p = far; return *p = 1;", kAnything},
      {"double *q = x ? p : far; return *q = 1;", kAnything},
      {"static int calls; return calls++;", kAnything},
      {"return modf(x, &global);", kAnything},
      {"return port;", kAnything},
      {"return rand();", kAnything},
      {"return later();", kAnything},
      {"if (x < 0) abort(); return x;", kAnything},
      {"asm(\"nop\"); return x;", kAnything}};
  for (const auto& [body, expected] : cases) {
    EXPECT_EQ(effect("double global, *const far; const double table[2]; volatile int port; int later(void);\n"
                     "double f(double x, double *p) {" +
                         body + "}\nint later(void) { return global++; }",
                     "f"),
              expected)
        << body;
  }
}

TEST(CallEffects, ComeFromDeclarationsAndOptions) {
  EXPECT_EQ(effect("int f(int);", "f"), kAnything);
  EXPECT_EQ(effect("int f(int);", "f", {.pure = {"f"}}), kNone);
  EXPECT_EQ(effect("int f(int *); void g(int *p) { f(p); }", "f", {.pure = {"f"}}), kReadsArguments);
  EXPECT_EQ(effect("__attribute__((const)) int f(int);", "f"), kNone);
  EXPECT_EQ(effect("int f(int) __attribute__((__pure__));", "f"), kReadsAnything);
  EXPECT_EQ(effect("float powf(float, float);", "powf"), kNone);
  EXPECT_EQ(effect("int n; double sqrt(double x) { return n++; }", "sqrt"), kAnything);
}

TEST(CallEffects, AreNotTheLibrarysForANamesake) {
  EXPECT_EQ(effect("int remainder(int);", "remainder"), kAnything);
  EXPECT_EQ(effect("void round(double);", "round"), kAnything);
  EXPECT_EQ(effect("double y1(double *);", "y1"), kAnything);
  EXPECT_EQ(effect("double log(double, double);", "log"), kAnything);
  EXPECT_EQ(effect("double sqrt();", "sqrt"), kNone);
  EXPECT_EQ(effect("double frexp(double, int *);", "frexp"), kUsesArguments);
  EXPECT_EQ(effect("char *memcpy(char *, char *, int);", "memcpy"), kUsesArguments);
}

TEST(CallEffects, PresumeOnlyABareNestsValuesPure) {
  EXPECT_EQ(effect("for (;;) x = f(1);", "f"), kNone);
  EXPECT_EQ(effect("for (;;) S(i);", "S"), kAnything);
  EXPECT_EQ(effect("for (;;) x = rand();", "rand"), kAnything);
  EXPECT_EQ(effect("void g(int x) { for (;;) x = f(1); }", "f"), kAnything);
}

TEST(CallEffects, EndBlocksThatNeverGoOn) {
  const Read read(R"(
    _Noreturn void stop(void); void die(void); void maybe(int n) { if (n) exit(1); }
    void f(int n) { while (n--) { if (n == 1) abort(); if (n == 2) stop(); if (n == 3) die(); assert(n); maybe(n); } }
    void die(void) { puts("no"); (void)exit(1); })");
  Texts ends;
  for (const Block& block : read.function().blocks) {
    if (block.terminator.kind == Terminator::kUnreachable) ends.push_back(read.text(block.terminator.range));
  }
  EXPECT_EQ(ends, (Texts{"abort()", "stop()", "die()", "assert(n)"}));
}

}  // namespace
}  // namespace polyplay
