// What each pass does to the loop IR, on the smallest nest that shows it. tests/differential checks that the
// code is right.
#include <gmock/gmock.h>

#include "codegen/ir/verify.h"
#include "generated.h"

namespace polyplay::codegen {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string in_function(const std::string& body, const std::string& parameters = "int n, int m") {
  return "void f(" + parameters + ", double A[restrict][100], double *restrict x, double *restrict y) {\n" +
         body + "\n}\n";
}

TEST(CoalescePass, RecoversTheIteratorsFromOneLoop) {
  const Generated code(in_function("for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) A[i][j] = 0;"),
                       "coalesce i j as=c");
  EXPECT_EQ(occurrences(code.after("labels"), "for "), 2);
  EXPECT_EQ(occurrences(code.after("coalesce"), "for "), 1);
  EXPECT_THAT(code.after("coalesce"), HasSubstr("let %j = %c % %j_count\n"));
}

TEST(StatementsPass, GivesACounterItsValueWithoutTouchingTheTree) {
  const Generated code(in_function("int k = 5; for (int i = 0; i < n; i++) { x[k] = 0; k += 2; }"));
  EXPECT_THAT(code.after("statements"), HasSubstr(": x[k] = 0;  where k = 2 * %i + 5\n"));
}

TEST(CommentsPass, PutsEachAboveWhatItSpeaksOf) {
  const Generated code(in_function("for (int i = 0; i < 8; i++) {  // rows\n"
                                   "  /* first */\n"
                                   "  x[i] = 0;\n"
                                   "  y[i] = /* inside */ 1;  // second\n"
                                   "}"),
                       "distribute i; unroll S0.i factor=2");
  EXPECT_EQ(code.nest(),
            "// rows\n"
            "for (int i = 0; i < 8; i += 2) {\n"
            "  /* first */\n"
            "  x[i] = 0;\n"
            "  x[i + 1] = 0;\n"
            "}\n"
            "for (int i = 0; i < 8; i++)\n"
            "  // second\n"
            "  y[i] = /* inside */ 1;\n");
}

TEST(CommentsPass, LeavesThoseOfDirectivesAndOfOtherBuilds) {
  const Generated code(in_function(
      "for (int i = 0; i < n; i++) {\n#ifdef FAST  // switch\n  // fast\n#endif\n  x[i] = 0;\n}"));
  EXPECT_THAT(code.after("comments"), Not(HasSubstr("//")));
}

TEST(StoragePass, AllocatesACellForEachIteration) {
  const Generated code(in_function("for (int i = 0; i < n; i++) { double t = x[i]; y[i] = t; }"),
                       "expand t; distribute i");
  EXPECT_THAT(code.after("comments"), Not(HasSubstr("t_cells")));
  EXPECT_THAT(code.after("storage"), HasSubstr("allocate double t_cells[max(1, n)] on the heap\n"));
  EXPECT_EQ(occurrences(code.after("bind"), "t_cells[%i]"), 2);
}

TEST(ThreadsPass, ForksOnceAndGivesAnElementAnAccumulator) {
  const Generated code(
      in_function("for (int i = 0; i < n; i++) for (int j = 0; j < 100; j++) y[i] += A[i][j];"),
      "parallel i; vectorize j reduce=y");
  const std::string text = code.after("threads", {.openmp = true});
  EXPECT_EQ(occurrences(text, "[threads"), 1);
  EXPECT_THAT(text, HasSubstr("declare double %y_part = y[%i]\n"));
  EXPECT_THAT(text, HasSubstr("[lanes, reduce +:%y_part]\n"));
  EXPECT_THAT(text, HasSubstr("y[%i] = %y_part;\n"));
  EXPECT_EQ(code.after("threads"), code.after("storage"));
}

TEST(HintsPass, SparesALoopThatCallsAFunction) {
  const auto hints = [](const std::string& value) {
    const std::string loop = "for (int i = 0; i < n; i++) { x[i] = 1; y[i] = " + value + "; }";
    return occurrences(Generated("#include <math.h>\n" + in_function(loop), "vectorize i").after("hints"),
                       "[independent]");
  };
  EXPECT_EQ(hints("fabs(y[i])"), 1);
  EXPECT_EQ(hints("exp(y[i])"), 0);
}

TEST(RegistersPass, LoadsOnlyIfTheLoopRuns) {
  const Generated code(in_function("for (int j = 0; j < m; j++) y[n] += x[j];"), "promote j");
  EXPECT_EQ(code.after("registers"),
            "block\n"
            "  if m > 0\n"
            "    block\n"
            "      declare double %y_0 = y[n]\n"
            "      for %j = 0 to m - 1\n"
            "        S0(%j): %y_0 += x[j];  where j = %j\n"
            "      y[n] = %y_0;\n");
}

TEST(RegistersPass, ReplacesEachCopyOfAMacrosArgument) {
  const Generated code(
      "#define TWICE(v) (v + v)\n" + in_function("for (int j = 0; j < 9; j++) x[j] = TWICE(y[n]);"),
      "promote j");
  EXPECT_THAT(code.after("bind"), HasSubstr("x[%j] = TWICE(%y_0);"));
}

TEST(BindPass, DeclaresWhatAMacrosBodyNames) {
  const Generated code("#define HERE x[i]\n" + in_function("for (int i = 0; i < 2; i++) HERE = 0;"),
                       "unroll i");
  EXPECT_THAT(code.after("bind"), HasSubstr("declare int i = 1\n    S0: HERE = 0;\n"));
}

TEST(BindPass, ParenthesisesBesideAnOperatorThatAMacroGives) {
  const Generated code("#define OP +\n" + in_function("for (int i = 0; i < 8; i++) x[i] = i OP 2;"),
                       "unroll i factor=2");
  EXPECT_THAT(code.nest(), HasSubstr("x[i + 1] = (i + 1) OP 2;"));
}

TEST(VariablesPass, AssignsWhatLaterCodeReads) {
  const Generated code(
      "int f(int n, double *x) {\n  int i;\n  for (i = 0; i < n; i++) x[i] = 0;\n  return i;\n}\n",
      "reverse i");
  EXPECT_THAT(code.after("bind"), Not(HasSubstr(" i = ")));
  EXPECT_THAT(code.after("variables"), HasSubstr(" i = "));
}

TEST(GuardPass, TestsOnlyArraysThatMayOverlap) {
  const std::string loop = "{ for (int i = 0; i < n; i++) x[i] = y[i]; }";
  const std::string text =
      Generated("void f(int n, double *x, double *y) " + loop, "reverse i").after("guard");
  EXPECT_THAT(text, HasSubstr("if n <= 0 || pp_apart(&x[0], &x[n], &y[0], &y[n])\n"));
  EXPECT_THAT(text, HasSubstr("else\n  // Fallback: the original code\n  fallback\n"));
  EXPECT_THAT(Generated("void f(int n, double *restrict x, double *y) " + loop, "reverse i").after("guard"),
              Not(HasSubstr("fallback")));
}

TEST(PrunePass, DropsAScalarThatHasMovedIntoCells) {
  const Generated code(in_function("for (int i = 0; i < 9; i++) { double t = x[i]; y[i] = t; }"),
                       "expand t; distribute i");
  EXPECT_THAT(code.after("guard"), HasSubstr("declare double t\n"));
  EXPECT_THAT(code.after("prune"), Not(HasSubstr("declare double t\n")));
}

TEST(WidthsPass, WidensTheTileLoopAlone) {
  const std::string text =
      Generated(in_function("for (int i = 0; i < n; i++) x[i] = 0;"), "tile i size=8").after("widths");
  EXPECT_THAT(text, HasSubstr("for long long %ti = 0"));
  EXPECT_THAT(text, HasSubstr("for int %i = %ti"));
}

TEST(WidthsPass, HasTheGuardBoundWhatNoTypeWouldHold) {
  const Generated code(in_function("for (long i = 0; i < n; i++) x[i] = 0;", "long n"), "tile i size=8");
  EXPECT_THAT(code.after("guard"), HasSubstr("n <= 1000000000000000000"));
}

TEST(NamesPass, HidesNothingThatTheLoopUses) {
  const Generated code(in_function("for (int i = 0; i < n; i++) x[i] = t;", "int n, double t"),
                       "unroll i factor=2 as=u");
  EXPECT_THAT(code.after("names"), HasSubstr("%u = 0"));
  const Generated hidden("#define HERE x[i]\n" + in_function("for (int i = 0; i < n; i++) HERE = 0;"),
                         "reverse i");
  EXPECT_THAT(hidden.after("names"), HasSubstr("declare int i = %i_\n"));
}

TEST(Verifier, NamesThePassAndTheBrokenRule) {
  const auto complaint = [](std::vector<Code> code, Form form) -> std::string {
    try {
      verify({}, {std::move(code), kFirstLocalSymbol + 1}, 0, form, "mine");
    } catch (const std::logic_error& error) {
      return error.what();
    }
    return "";
  };
  const Code use = evaluation(index(symbol(kFirstLocalSymbol)));
  Code loop = counting_loop(kFirstLocalSymbol, "i", constant(4));
  loop.body = {use};
  EXPECT_EQ(complaint({loop}, Form::kBound), "");
  EXPECT_EQ(complaint({loop, use}, Form::kBound),
            "after the pass `mine`, a symbol is used outside its scope");
  EXPECT_THAT(complaint({loop}, Form::kTyped), HasSubstr("has no type"));
  EXPECT_THAT(complaint({loop, declaration("t", type_named("int"))}, Form::kBound),
              HasSubstr("follows a statement"));
}

}  // namespace
}  // namespace polyplay::codegen
