// Which text is modelled, what is tolerated round it, and how mistakes are reported.
#include "reading.h"

namespace polyplay {
namespace {

const std::string kLoop = "for (i = 0; i < n; i++) A[i] = 0;";
const std::string kMarked = "\n#pragma scop\n" + kLoop + "\n#pragma endscop\n";

std::string function(const std::string& name, const std::string& body) {
  return "void " + name + "(int i, int n, double *A) {\n" + body + "\n}\n";
}

TEST(Sites, AreBodiesWithLoopsUnlessThereArePragmas) {
  const std::string two = function("f", "n--; " + kLoop) + function("g", "A[0] = 1;") +
                          function("h", "again: if (n--) goto again;");
  EXPECT_EQ(Read(two).sites(), (Texts{"n--; " + kLoop, "again: if (n--) goto again;"}));
  EXPECT_EQ(Read(two, {.function = "f"}).sites(), Texts{"n--; " + kLoop});
  EXPECT_EQ(Read(two + function("k", "if (n) { n++;" + kMarked + "}" + kMarked)).sites(),
            (Texts{kLoop, kLoop}));
  EXPECT_EQ(refusal(two, {.function = "x"}).notes, "It has `f`, `g`, `h`.");
  EXPECT_EQ(Read(function("f", "do { n++; } while (0);")).sites(), Texts{});
}

TEST(Sites, MayBeBareNests) {
  EXPECT_EQ(Read("#define N 4\nint i; double A[N];\nx = 1;\n" + kLoop).sites(), Texts{"x = 1;\n" + kLoop});
  EXPECT_EQ(Read("if (n) { " + kLoop + " }").sites(), Texts{"if (n) { " + kLoop + " }"});
  EXPECT_EQ(Read("CONSTANT n, m" + kMarked + "? ? ?").sites(), Texts{kLoop});
  EXPECT_EQ(Read("double f(double x) { return x; }\n" + kLoop).sites(), Texts{kLoop});
}

TEST(Sites, HoldNoChangeOfAMacrosMeaning) {
  const std::string change = "\n#undef X\n#define X 1\n";
  EXPECT_EQ(Read(function("f", "#define X 0\n" + kLoop + change + kLoop)).sites(), (Texts{kLoop, kLoop}));
  EXPECT_EQ(Read(function("f", "while (n--) {" + change + kLoop + "}")).sites(), Texts{kLoop});
  EXPECT_EQ(refusal(function("f", "while (n--) { A[i] = 0;\n#define i 1\nA[i] = 0; }")).at, "#define i 1");
  const std::string steady = "while (n--) {\n#define X 1\nA[n] = X;\n#undef X\n}";
  EXPECT_EQ(Read(function("f", steady)).sites(), Texts{steady});
}

TEST(Sites, HoldWholeConditionalsOnly) {
  EXPECT_EQ(Read(function("f", "#ifndef X\n" + kLoop + "\n#endif\n" + kLoop)).sites(), (Texts{kLoop, kLoop}));
  const Read read(function("f", kLoop + "\n#ifndef X\nn++;\n#endif\n" + kLoop));
  const Construct& body = read.function().body;
  EXPECT_EQ(read.sites().size(), 1U);
  EXPECT_FALSE(read.program.parts_a_tie(body.range));
  EXPECT_TRUE(read.program.parts_a_tie(join(body.children[0].range, body.children[1].range)));
}

TEST(Sites, TakeALoopsPragmasWithIt) {
  for (const std::string pragma :
       {"#pragma omp parallel for\n", "#pragma GCC ivdep\n#pragma unroll 4\n", "_Pragma(\"omp simd\") ",
        "#ifdef _OPENMP\n#pragma omp parallel for\n#endif\n"}) {
    const Read read(function("f", pragma + kLoop));
    EXPECT_EQ(read.sites(), Texts{pragma + kLoop});
    EXPECT_TRUE(read.program.macro_facts.empty());
  }
  const Read read(
      function("f", "#pragma omp parallel for collapse(2)\nfor (int j = 0; j < n; j++) " + kLoop));
  const std::vector<Pragma>& pragmas = read.function().body.children[0].pragmas;
  ASSERT_EQ(pragmas.size(), 1U);
  EXPECT_TRUE(pragmas[0].forks);
  EXPECT_EQ(pragmas[0].loops, 2);
}

TEST(Sites, LeaveWorkThatIsSharedWithOtherThreads) {
  EXPECT_EQ(refusal(function("f", "#pragma omp single\n" + kLoop)).at, "#pragma omp single");
  EXPECT_EQ(refusal(function("f", "while (n--) {\n#pragma omp atomic\nA[0]++; }")).at, "#pragma omp atomic");
  EXPECT_EQ(Read(function("f", kLoop + "\n#pragma omp barrier\nn++;" + kLoop)).sites(),
            (Texts{kLoop, "n++;" + kLoop}));
}

TEST(Tolerance, ReadsWhatPeopleWriteRoundTheirKernels) {
  const Read read(R"(
    #include <stdio.h>
    EXPORT matrix_t *make(const config *c, __isl_take isl_set *s, handle);
    static inline __attribute__((always_inline)) int old(a, b) int a; char *b; { return a + *b; }
    main() { FILE *out = stdout; real *p = (real *)malloc(8), q = (real)1; va_list v; va_arg(v, int);
      asm volatile("nop" ::: "memory"); int m = ({ typeof(q) t = 1; t; }); double complex z = 1.0i;
      struct { int a; } s = { .a = 1 }; switch (m) { case 1 ... 3: __attribute__((fallthrough)); default: ; }
      _Static_assert(1, "yes"); int *r = (int[]){1, 2}; m = m ?: 2; printf("%" PRId64 "\n", m); }
    )" + function("f", kMarked));
  EXPECT_EQ(read.sites(), Texts{kLoop});
  for (const Diagnostic& warning : read.program.warnings) ADD_FAILURE() << warning.message;
}

TEST(Tolerance, SkipsWhatItCannotRead) {
  const Read read("REGISTER(a b c);\nint x;\nint odd(void) { int *p = &x; try { } catch (...) { } }\n" +
                  function("f", "new int[3] @;" + kMarked + "std::cout << odd();"));
  EXPECT_EQ(read.sites(), Texts{kLoop});
  EXPECT_TRUE(read.variable("x").address_taken);
  EXPECT_EQ(read.program.calls[read.variable("odd").index].effect, CallEffect::kAnything);
  EXPECT_EQ(read.statements().back().effect->kind, Expr::kOpaque);
}

TEST(Tolerance, WarnsOfALoopThatItCouldNotRead) {
  const Read read(function("f", "for (;;) n = ;") + function("g", kLoop));
  EXPECT_EQ(read.sites(), Texts{kLoop});
  ASSERT_EQ(read.program.obstacles.size(), 1U);
  EXPECT_EQ(read.program.obstacles[0].why.severity, Severity::kWarning);
}

TEST(Errors, NameWhatWasExpectedAndPointAtTheToken) {
  const std::vector<Texts> cases = {
      {"for (i = 0; i < n; i++ A[i] = 0;", "A", "Expected `)` after the loop's step, but found `A`."},
      {"for (;;) A[i] = B[i]\nx = 1;", "]", "Expected `;` after the statement, but found `x`."},
      {"for (;;) { int t\ndouble u; }", "t", "Expected `;` after the declaration, but found `double`."},
      {"for (;;) A[i] = * ;", ";", "Expected an expression, but found `;`."},
      {"for (;;) A[2i] = 0;", "2i", "`2i` is not a number in C."},
      {"for (;;) A(i) = 0;", "A(i)",
       "Expected a variable or an array's element for `=` to change, but found `A(i)`."},
      {"for (;;) A[i, j] = 0;", "i, j", "In C a comma in a subscript throws away what is before it."},
      {"for (;;) n[i] = 0;", "n", "Expected an array or a pointer before `[`, but `n` has type `int`."},
      {"for (;;) A[0.5] = 0;", "0.5", "Expected an integer as a subscript, but `0.5` has type `double`."},
      {"for (;;) goto out;", "out", "There is no label `out`."},
      {"for (;;); break;", "break", "`break` must be inside a loop."},
      {"for (;;) { n = ({ break; 1; }); }", "break",
       "polyplay cannot follow a `break` inside an expression."},
      {"\n#pragma scop\nfor (;;);", "#pragma scop",
       "Expected a `#pragma endscop` for this pragma, in the same block."},
      {"if (n)\n#pragma scop\nfor (;;);\n#pragma endscop", "#pragma scop",
       "`#pragma scop` must stand between the statements of a block."}};
  for (const Texts& expected : cases) {
    const Refusal found = refusal("void f(int n) {" + expected[0] + "\n}");
    EXPECT_EQ(found.at, expected[1]);
    EXPECT_EQ(found.message, expected[2]);
  }
  EXPECT_EQ(refusal("void f(void) { for (;;) { ").message, "Expected a `}` to close this `{`.");
  EXPECT_NE(refusal("do i = 1, n\n a[i] = 0\nend do").notes.find("Fortran"), std::string::npos);
  EXPECT_NE(refusal("for i in range(n):\n  A[i] = 0").notes.find("Python"), std::string::npos);
}

TEST(PastedText, ReadsAsTheCleanTextDoes) {
  const std::string clean = "for (i = 0; i <= n - 1; i++) if (i != 2 * m) A[i] = f(\"−\"); // ≤\n";
  const std::string typeset = "for\u00A0(i = 0; i ≤ n − 1; i++) if (i ≠ 2 × m) A[i] = f(\"−\"); // ≤\n";
  for (const std::string& text : {typeset, "Try this:\n```c\n" + typeset + "```\nIt's quick.",
                                  "\uFEFF```\n" + clean + "```", clean + "```\n"}) {
    const Read read(text);
    EXPECT_EQ(read.program.sources.file(read.program.c_file).text, clean);
  }
  for (const std::string& text : {"\uFEFF" + clean, "/*\n```\n*/" + clean, "#define A B\r\n\r" + clean}) {
    const Read read(text);
    EXPECT_EQ(read.program.c_file, 0);
    EXPECT_EQ(read.sites().size(), 1U);
  }
}

TEST(PastedText, KeepsTheColumnsOfErrors) {
  const Refusal found = refusal("```c\nfor (i = 0; i ≤ n − 1; i++) A[i] = ≥;\n```");
  EXPECT_EQ(found.at, "≥");
  EXPECT_EQ(found.position.line, 2);
  EXPECT_EQ(found.position.column, 36);
}

}  // namespace
}  // namespace polyplay
