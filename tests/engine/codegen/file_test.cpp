// How the new code reads, and how it sits in the user's file.
#include "generated.h"

namespace polyplay {
namespace {

const std::string kStencil =
    "for (i = 1; i < n; i++)\n  for (j = 0; j < m; j++)\n    A[i][j] = A[i - 1][j + 1] * j;";

TEST(Nest, WithoutStepsReadsLikeTheSource) {
  EXPECT_EQ(Generated("for (i = n; i > 0; i -= 3) for (j = 0; j <= i; j++) A[i][j] += /* one */ 1;").nest(),
            "for (int i = n; i > 0; i -= 3)\n"
            "  for (int j = 0; j <= i; j++)\n"
            "    A[i][j] += /* one */ 1;\n");
}

TEST(Nest, SubstitutesWithOnlyTheParenthesesNeeded) {
  EXPECT_EQ(Generated(kStencil, "skew j by=i").nest(),
            "for (int i = 1; i < n; i++)\n"
            "  for (int j = i; j < i + m; j++)\n"
            "    A[i][j - i] = A[i - 1][j - i + 1] * (j - i);\n");
}

TEST(Nest, FoldsTheOffsetsOfUnrolledCopies) {
  EXPECT_EQ(Generated("for (i = 1; i < 3; i++) A[i] = A[i - 1] - i;", "unroll i").nest(),
            "A[1] = A[0] - 1;\nA[2] = A[1] - 2;\n");
}

TEST(Nest, CountsTilesByTheirFirstPoint) {
  EXPECT_EQ(Generated("for (i = 0; i < n; i++) A[i] = 0;", "tile i size=32 as=t").nest(),
            "for (int t = 0; t < n; t += 32)\n"
            "  for (int i = t; i < min(n, t + 32); i++)\n"
            "    A[i] = 0;\n");
  EXPECT_EQ(Generated("for (i = 0; i < n; i++) A[i] = 0;", "tile i size=T as=t").nest(),
            "for (int t = 0; t < n; t += T)\n"
            "  for (int i = t; i < min(n, t + T); i++)\n"
            "    A[i] = 0;\n");
}

TEST(Nest, TagsEachLineWithItsLoopOrStatement) {
  const Generated code("for (i = 0; i < n; i++) for (j = 0; j < n; j++) A[i][j] = 0;", "interchange i j");
  const std::vector<Iterator>& iterators = code.model().regions[0].statements[0].iterators;
  const std::vector<CodeLine> lines = code.lines();
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_EQ(lines[0].loop, iterators[1].loop);
  EXPECT_EQ(lines[1].loop, iterators[0].loop);
  EXPECT_EQ(lines[2].statement, 0);
}

TEST(File, KeepsAllOtherBytesAndTheLayout) {
  const std::string before = "/* é */\r\nvoid f(int n, double A[n][n]) {\r\n#pragma scop\r\n";
  const std::string after = " // done\r\n#pragma endscop\r\n}";
  const Generated code(
      before + "\tfor (int i = 0; i < n; i++)\r\n\t\tfor (int j = 0; j < n; j++) A[i][j] = 0;" + after,
      "interchange i j");
  EXPECT_EQ(code.file(),
            before +
                "\tfor (int j = 0; j < n; j++)\r\n\t\tfor (int i = 0; i < n; i++)\r\n\t\t\tA[i][j] = 0;" +
                after);
}

TEST(File, PutsDirectivesOnLinesOfTheirOwn) {
  const std::string file =
      Generated("void f(int n, int A[]) { for (int i = 0; i < n; i++) A[i] = 0; }", "tile i size=4").file();
  EXPECT_EQ(occurrences(file, "\n#define pp_min("), 1) << file;
  EXPECT_TRUE(file.ends_with("\n#undef pp_min\n }")) << file;
}

const std::string kCopy =
    "void f(int n, double *A, double *B) {\n  for (int i = 0; i < n; i++)\n    A[i] = B[i + 1];\n}\n";

TEST(Guard, ComparesTheEndsOfWhatIsTouched) {
  const std::string file = Generated(kCopy, "reverse i").file();
  EXPECT_EQ(occurrences(file, "n <= 0 || pp_apart(&A[0], &A[n], &B[1], &B[n + 1LL])"), 1) << file;
  EXPECT_EQ(
      occurrences(file, "original code\n    for (int i = 0; i < n; i++)\n      A[i] = B[i + 1];\n  }\n"), 1)
      << file;
}

TEST(Guard, CanTrapInPlaceOfTheOriginal) {
  const std::string file = Generated(kCopy, "reverse i").file({.trap = true});
  EXPECT_EQ(occurrences(file, "abort();"), 1) << file;
  EXPECT_EQ(occurrences(file, "A[i] = B[i + 1];"), 1) << file;
}

TEST(File, MovesALoopPragmaWithItsLoop) {
  const std::string file = Generated(
                               "void f(int n, double *A, double *B) {\n  #pragma omp parallel for\n  for "
                               "(int i = 0; i < n; i++)\n    A[i] = B[i];\n}\n",
                               "reverse i")
                               .file();
  EXPECT_EQ(occurrences(file, "#pragma omp parallel for"), 2) << file;
  EXPECT_EQ(occurrences(file, "#pragma omp parallel for\n    for (long long i = n - 1LL;"), 1) << file;
  EXPECT_EQ(occurrences(file, "#pragma omp parallel for\n    for (int i = 0;"), 1) << file;
}

TEST(File, KeepsAMacroThatTheRegionDefines) {
  const std::string file = Generated(
                               "void f(int n, double *A) {\n  for (int i = 0; i < n; i++) {\n#define HALF "
                               "0.5\n    A[i] *= HALF;\n#undef HALF\n  }\n}\n",
                               "reverse i")
                               .file();
  EXPECT_LT(file.find("#define HALF"), file.find("A[i] *= HALF")) << file;
  EXPECT_GT(file.rfind("#undef HALF"), file.rfind("A[i] *= HALF")) << file;
}

TEST(TileSize, MustBeAnInteger) {
  EXPECT_EQ(failure_of("void f(int n, double T, double *A) { for (int i = 0; i < n; i++) A[i] = T; }",
                       "tile i size=T")
                .failure,
            Failure::kUsage);
}

}  // namespace
}  // namespace polyplay
