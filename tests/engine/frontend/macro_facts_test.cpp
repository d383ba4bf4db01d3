// What the output must test in order to stay right under other -D values.
#include "reading.h"

namespace polyplay {
namespace {

using Facts = std::set<std::string>;

const std::string kOpen = "void f(int n, int m, double A[]) {\n";

TEST(MacroFacts, PinConstantsThatCanChange) {
  const Read read(
      "#include \"h.h\"\n#define FIXED 1\n#ifndef STEP\n#define STEP 2\n#endif\n#define BOTH (STEP + "
      "FIXED)\n" +
          kOpen + "for (int i = FIXED; i < GIVEN; i += BOTH) A[i + HEADER] = 0; }",
      {.defines = {"GIVEN=9"},
       .files = {{"dir/h.h", "#ifndef H\n#define H\n#define HEADER (2 * 3)\n#endif"}}});
  EXPECT_EQ(read.facts_on("FIXED"), Facts{});
  EXPECT_EQ(read.facts_on("GIVEN"), Facts{"(GIVEN) == 9"});
  EXPECT_EQ(read.facts_on("BOTH"), Facts{"(STEP) == 2"});
  EXPECT_EQ(read.facts_on("HEADER"), Facts{"(HEADER) == ((2 * 3))"});
}

TEST(MacroFacts, TellAnIncludeGuardFromADefault) {
  const std::string kernel = kOpen + "for (int i = 0; i < END; i++) A[i] = 0; }\n";
  EXPECT_EQ(Read("#ifndef H\n#define H 1\n#define END n\n" + kernel + "#endif\n").facts_on("END"), Facts{});
  EXPECT_EQ(Read("#ifndef END\n#define END 1\n#endif\n" + kernel).facts_on("END"), Facts{"(END) == 1"});
}

TEST(MacroFacts, AskAgainWhatChoseADefinition) {
  const Read read("#ifdef WIDE\n#define END m\n#else\n#define END n\n#endif\n" + kOpen +
                  "for (int i = 0; i < END; i++) A[i] = 0; }");
  EXPECT_EQ(read.facts_on("END"), Facts{"#if !defined(WIDE)"});
}

TEST(MacroFacts, CoverConditionalsInASiteButNotFixedOnes) {
  const Read read("#define MODE 1\n" + kOpen +
                  "for (int i = 0; i < n; i++) {\n#if LEVEL > 1\nA[0] = 1;\n#elif MODE\nA[i] = "
                  "2;\n#endif\n#if 0\n#endif\n} }");
  EXPECT_EQ(read.facts_on("i < n"), Facts{"#if !(LEVEL > 1)"});
}

TEST(MacroFacts, CoverANameThatAnotherCompilationMakesAMacro) {
  const Read read(kOpen + "#ifdef SWAP\n#define n m\n#endif\nfor (int i = 0; i < n; i++) A[i] = 0; }");
  EXPECT_EQ(read.facts_on("i < n"), Facts{"#if !defined(SWAP)"});
}

TEST(MacroFacts, ReachUsesThroughDeclarations) {
  const Read read(
      "enum { K = N };\ndouble T[M];\n#ifdef BIG\ntypedef long index;\n#else\ntypedef int index;\n#endif\n" +
          kOpen + "for (index i = K; i < sizeof T; i++) A[i] = 0; }",
      {.defines = {"N=1", "M=4"}});
  EXPECT_EQ(read.facts_on("K"), Facts{"(N) == 1"});
  EXPECT_EQ(read.facts_on("sizeof T"), Facts{"(M) == 4"});
  EXPECT_EQ(read.facts_on("A[i]"), Facts{"#if !defined(BIG)"});
}

TEST(MacroFacts, CoverTheBodiesThatMadeACallPure) {
  const Read read("int calls, inner(int);\nint outer(int i) { return inner(i) * N; }\n" + kOpen +
                      "for (int i = 0; i < n; i++) A[i] = outer(i); }\nint inner(int k) {\n#ifdef "
                      "COUNT\ncalls++;\n#endif\nreturn k; }",
                  {.defines = {"N=2"}});
  EXPECT_EQ(read.facts_on("A[i] = outer(i)"), Facts{"#if !defined(COUNT)"});
}

TEST(MacroFacts, NeverNameAMacroThatIsGone) {
  const Read read("double T[4][N];\n#undef N\n" + kOpen + "for (int i = 0; i < n; i++) T[i][0] = 0; }",
                  {.defines = {"N=4"}});
  ASSERT_EQ(read.program.macro_facts.size(), 1);
  EXPECT_EQ(read.facts_on("T[i]"), Facts{"sizeof(T[0]) == 4 * sizeof(T[0][0])"});
}

TEST(MacroFacts, AskForWhatWasMadeOfAMacroThatIsGone) {
  const std::string declarations =
      "#ifndef N\n#define N 4\n#endif\nenum { K = N, L = K + 1 };\ntypedef double row[N];\n"
      "row T[3];\ndouble U[L], V[7];\n#undef N\n";
  const Read read(declarations + kOpen + "for (int i = K; i < sizeof U; i++) T[i][0] = V[i]; }");
  EXPECT_EQ(read.facts_on("V[i]"), Facts{});
  for (const char* use : {"K", "sizeof U", "T[i]"}) {
    ASSERT_EQ(read.facts_on(use).size(), 1) << use;
    const std::string check =
        declarations + "int main(void) { __builtin_printf(\"%d\", " + *read.facts_on(use).begin() + "); }";
    EXPECT_EQ(compile_and_run(check), "1") << use;
    EXPECT_EQ(compile_and_run(check, "-DN=5"), "0") << use;
  }
}

TEST(MacroFacts, CoverAHeadersEnumeratorsAndLengths) {
  const Read read("#include \"h.h\"\n" + kOpen + "for (int i = 0; i < n; i += STEP) T[i][0] = U[i]; }",
                  {.files = {{"dir/h.h", "enum { STEP = 2 };\n#define N 9\nextern double T[][8], U[N];"}}});
  EXPECT_EQ(read.facts_on("STEP"), Facts{"(STEP) == 2"});
  EXPECT_EQ(read.facts_on("T[i]"), Facts{"sizeof(T[0]) == 8 * sizeof(T[0][0])"});
  EXPECT_EQ(read.facts_on("U[i]"), Facts{});
}

TEST(MacroFacts, KeepAVariableThatSkippedCodeReads) {
  const Read read(kOpen +
                  "int i, j;\n#pragma scop\nfor (i = 0; i < n; i++) for (j = 0; j < n; j++) A[j] = "
                  "0;\n#pragma endscop\n#ifdef DEBUG\nshow(i);\n#endif\n}");
  EXPECT_TRUE(read.variable("i").may_be_read_unseen);
  EXPECT_FALSE(read.variable("j").may_be_read_unseen);
}

TEST(MacroFacts, HoldInTheSameCompilationAndFailInOthers) {
  const std::string macros =
      "#ifndef END\n#define END n\n#endif\n#ifndef AT\n#define AT(i, j) A[(i)*m + j]\n#endif\n#ifndef "
      "SUM\n#define SUM 4 + 1\n#endif\n";
  const Read read(macros + kOpen + "for (int i = 0; i < END; i++) AT(i, 2 * SUM) = 0; }");
  std::string check = macros;
  std::string all = "1";
  for (const MacroFact& fact : read.program.macro_facts) {
    check += fact.preamble;
    all += " && " + fact.condition;
  }
  check += "int puts(const char *);\nint main(void) { puts(" + all + " ? \"holds\" : \"fails\"); }\n";
  EXPECT_EQ(compile_and_run(check), "holds\n");
  for (const char* flag : {"-DEND=m", "'-DAT(i,j)=A[j]'", "-DSUM=5"})
    EXPECT_EQ(compile_and_run(check, flag), "fails\n") << flag;
}

}  // namespace
}  // namespace polyplay
