// Arrays, scalars, parameters and what may overlap.
#include "modelled.h"

namespace polyplay {
namespace {

size_t overlap_tests(const std::string& source) { return Modelled(source).scop().overlap_tests.size(); }

TEST(Shapes, ThreeSizesComeFromTheStrides) {
  const Modelled modelled(
      "void f(int n, int m, int p, float* A) { for (int i = 0; i < n; i++) for (int j = 0; j < m + 2; j++)"
      " for (int k = 0; k < p; k++) A[(i * (m + 2) + j) * p + k] = 0; }");
  EXPECT_TRUE(modelled.has(Access::kWrite, "{ S0[i, j, k] -> A[i, j, k] }"));
  EXPECT_TRUE(modelled.fails_for("{ : false }"));
}

TEST(Shapes, RowShorterThanTheLoopIsAssumedAway) {
  const Modelled modelled(
      "void f(int n, int m, double A[][64]) { for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) "
      "A[i][j] = 0; }");
  EXPECT_TRUE(modelled.fails_for("[m] -> { : m > 64 }"));
}

TEST(Shapes, NegativeSubscriptBorrows) {
  EXPECT_TRUE(
      in_loop("for (long j = 0; j < m; j++) A[i * m + j - 1] = 1;")
          .has(Access::kWrite, "[m] -> { S0[i, j] -> A[i, j - 1] : j > 0; S0[i, 0] -> A[i - 1, m - 1] }"));
}

TEST(Shapes, GuardedReadStaysInItsRow) {
  EXPECT_TRUE(in_loop("for (long j = 0; j < m; j++) A[i * m + j] = j > 0 ? A[i * m + j - 1] : 0;")
                  .has(Access::kRead, "{ S0[i, j] -> A[i, j - 1] : j > 0 }"));
}

TEST(Shapes, SteppingPointerCrossesRows) {
  const Modelled modelled = in_loop("for (long j = 0; j < m; j++) *A++ = 1;");
  EXPECT_TRUE(modelled.has(Access::kWrite, "{ S0[i, j] -> A[i, j] }"));
  EXPECT_EQ(modelled.statement().body.bindings.at(0).products.size(), 1U);
}

TEST(Shapes, BareNestTakesSubscriptsAsTheyStand) {
  const Modelled modelled("for (i = 1; i < n; i++) for (j = 0; j < n; j++) A[i][j] = A[i - 1][j + 1];");
  EXPECT_TRUE(modelled.has(Access::kRead, "{ S0[i, j] -> A[i - 1, j + 1] }"));
  EXPECT_TRUE(modelled.fails_for("{ : false }"));
}

TEST(Shapes, FieldsAreApart) {
  const Modelled modelled(
      "struct P { double x, y; }; void f(int n, struct P* p) { for (int i = 0; i < n; i++) p[i].x = p[i + "
      "1].y; }");
  EXPECT_TRUE(modelled.has(Access::kWrite, "{ S0[i] -> p[2i] }"));
  EXPECT_TRUE(modelled.has(Access::kRead, "{ S0[i] -> p[2i + 3] }"));
}

TEST(Shapes, RowPointersAreOneArrayUnderATestOrOnTheUsersWord) {
  const std::string source =
      "void f(int n, double** A) { for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) A[i][j] = 0; }";
  const Modelled tested(source);
  EXPECT_TRUE(tested.has(Access::kWrite, "{ S0[i, j] -> A_data[i, j] }"));
  const RowSet& rows = tested.scop().row_sets.back();
  EXPECT_TRUE(rows.is_written);
  EXPECT_TRUE(rows.elements.is_equal(isl::set(isl_context(), "[n] -> { A_data[i, j] : 0 <= j <= i < n }")));

  const Modelled vouched(source, {.assume_no_alias = true});
  EXPECT_TRUE(vouched.has(Access::kWrite, "{ S0[i, j] -> A_data[i, j] }"));
  EXPECT_TRUE(vouched.scop().row_sets.empty());
}

TEST(Shapes, SwappedBuffersAlternate) {
  const Modelled modelled(
      "void f(int n, double* A, double* B) { for (int t = 0; t < n; t++) {"
      " for (int i = 0; i < n; i++) B[i] = A[i]; double* spare = A; A = B; B = spare; } }");
  EXPECT_EQ(modelled.scop().statements.size(), 1U);
  EXPECT_TRUE(
      modelled.has(Access::kWrite, "{ S0[t, i] -> B[i] : t mod 2 = 0; S0[t, i] -> A[i] : t mod 2 = 1 }"));
}

TEST(Shapes, LoopUnderATestOnDataRepeatsTheTest) {
  const Modelled modelled = in_loop("if (A[i * m] > 0) for (long j = 1; j < m; j++) A[i * m + j] = 0;");
  EXPECT_TRUE(modelled.has_domain("[n, m] -> { S0[i, j] : 0 <= i < n and 1 <= j < m }"));
  EXPECT_TRUE(modelled.has(Access::kRead, "{ S0[i, j] -> A[i, 0] }"));
  EXPECT_TRUE(modelled.has(Access::kMayWrite, "{ S0[i, j] -> A[i, j] }"));
  EXPECT_EQ(modelled.text_of(), "if (A[i * m] > 0) A[i * m + j] = 0;");
}

TEST(Shapes, BlockOfARunTimeSizeMayStartAnywhere) {
  const Modelled modelled =
      in_function("for (long b = 2; b < n; b += m) for (long i = b; i < b + m && i < n; i++) A[i] = 0;");
  EXPECT_TRUE(modelled.has_domain("[n, m] -> { S0[b, i] : 2 <= b <= i < n and i < b + m }"));
  EXPECT_TRUE(modelled.has(Access::kMayWrite, "{ S0[b, i] -> A[i] }"));
  EXPECT_TRUE(modelled.statement().strides.at(0).offset.as_map().is_equal(
      isl::map(isl_context(), "{ S0[b, i] -> [b - 2] }")));
  EXPECT_TRUE(modelled.fails_for("[m] -> { : m <= 0 }"));
}

TEST(Overlap, IndexArrayIsScannedOnlyForATestThatIsNeeded) {
  const std::string loop = "{ for (int i = 1; i < n; i++) A[i] = B[id[2 * i]]; }";
  const Modelled modelled("void f(int n, double* A, double* B, int* id)" + loop);
  EXPECT_TRUE(modelled.scop().index_scans.at(0).elements.is_equal(
      isl::set(isl_context(), "[n] -> { id[k] : k mod 2 = 0 and 2 <= k < 2n }")));
  EXPECT_TRUE(
      Modelled("void f(int n, double* restrict A, double* B, int* id)" + loop).scop().index_scans.empty());
  EXPECT_TRUE(Modelled("void f(int n, double* A, float* B, int* id)" + loop).scop().index_scans.empty());
}

TEST(Overlap, NeedsNoTestWhereCPromises) {
  const std::string loop = "{ for (int i = 0; i < n; i++) A[i] = B[i]; }";
  EXPECT_EQ(overlap_tests("void f(int n, double* A, double* B)" + loop), 1U);
  EXPECT_EQ(overlap_tests("void f(int n, double* A, char* B)" + loop), 1U);
  EXPECT_EQ(overlap_tests("void f(int n, double* restrict A, double* B)" + loop), 0U);
  EXPECT_EQ(overlap_tests("void f(int n, double* A, int* B)" + loop), 1U);
  EXPECT_EQ(overlap_tests("double A[9], B[9]; void f(int n)" + loop), 0U);
}

TEST(Overlap, CopyOfARestrictPointerIsTested) {
  EXPECT_EQ(overlap_tests("void f(int n, double* restrict A) { double* B = A + 1;\n#pragma scop\n"
                          "for (int i = 0; i < n; i++) A[i] = B[i];\n#pragma endscop\n}"),
            1U);
}

TEST(Overlap, GlobalBoundsAndIteratorsAreTested) {
  EXPECT_EQ(overlap_tests("int n; void f(int* A) { for (int i = 0; i < n; i++) A[i] = 0; }"), 1U);
  EXPECT_EQ(overlap_tests("int i; void f(int n, int* A) { for (i = 0; i < n; i++) A[i] = 0; }"), 1U);
  EXPECT_EQ(overlap_tests("int n; void f(float* A) { for (int i = 0; i < n; i++) A[i] = 0; }"), 1U);
}

TEST(Overlap, ArrayWithoutBoundsIsTakenToOverlap) {
  const Modelled modelled(
      "void f(int n, double* A, double* B) { for (int i = 0; i < n; i++) A[i] = B[(int)A[i]]; }");
  EXPECT_TRUE(modelled.has(Access::kRead, "{ S0[i] -> A[k]; S0[i] -> B[k] }"));
}

TEST(Allocations, AreDeadOnlyIfNothingButFreeFollows) {
  const auto is_live = [](const std::string& before, const std::string& after) {
    const Modelled modelled(
        "#include <stdlib.h>\ndouble* kept; void use(double*);\n"
        "void f(int n, double* A) { double* t = malloc(8 * n); " +
        before + "\n#pragma scop\nfor (int i = 0; i < n; i++) t[i] = A[i];\n#pragma endscop\n" + after + "}");
    return modelled.scop().arrays.back().live_after;
  };
  EXPECT_FALSE(is_live("if (!t) return; t[0] = 1;", "free(t);"));
  EXPECT_TRUE(is_live("", "A[0] = t[0]; free(t);"));
  EXPECT_TRUE(is_live("double* u = &t[1];", "A[0] = *u;"));
  EXPECT_TRUE(is_live("kept = t + 1;", ""));
  EXPECT_TRUE(is_live("use(t);", ""));
  EXPECT_TRUE(is_live("again:;", "if (A[0]++ < 3) goto again;"));
}

TEST(Helpers, TouchTheirExactElements) {
  const Modelled modelled(
      "void upper(double* row, int from, int m) { for (int j = from; j < m; j += 2) row[j] = 0; }\n"
      "void f(int n, double A[n][n]) {\n#pragma scop\n"
      "for (int i = 0; i < n; i++) upper(A[i], i, n);\n#pragma endscop\n}");
  EXPECT_TRUE(modelled.has(Access::kWrite, "[n] -> { S0[i] -> A[i, j] : i <= j < n and (j - i) mod 2 = 0 }"));
  EXPECT_TRUE(modelled.fails_for("{ : false }"));
}

TEST(Helpers, AssertionsMakeParameterValuesInvalid) {
  EXPECT_TRUE(Modelled("#include <assert.h>\nvoid set(double* A, int k, int m) { assert(k < m); A[k] = 0; }\n"
                       "void f(int n, int m, double* A) { for (int i = 0; i < n; i++) set(A, i, m); }")
                  .fails_for("[n, m] -> { : n > 0 and n > m }"));
}

TEST(Parameters, EqualProductsShareOne) {
  const Modelled modelled(
      "void f(int n, int m, double* A) { for (int i = n * m; i < 2 * m * n; i++) A[i] = 0; }");
  ASSERT_EQ(modelled.scop().parameters.size(), 1U);
  EXPECT_TRUE(modelled.has_domain("[n_times_m] -> { S0[i] : n_times_m <= i < 2n_times_m }"));
}

TEST(Parameters, LoadIsMadeOnlyWhereTheOriginalMakesIt) {
  const Modelled modelled(
      "void f(int n, int* p, double* A) { for (int i = 0; i < n; i++) for (int j = 0; j < *p; j++) A[j] = 0; "
      "}");
  const Parameter& load = modelled.scop().parameters.at(1);
  EXPECT_EQ(load.text, "*p");
  EXPECT_TRUE(load.evaluate_when.value().is_equal(isl::set(isl_context(), "[n] -> { : n > 0 }")));
}

TEST(Parameters, BoundThatSomeRunsOverwriteIsInvalidThere) {
  EXPECT_TRUE(Modelled("void f(int k, int* A) { for (int i = 0; i < A[0]; i++) A[k + i] = 0; }")
                  .fails_for("[k, A_0] -> { : k <= 0 and k + A_0 > 0 }"));
}

TEST(Parameters, UninitialisedVariableIsReadOnlyWhereTheOriginalReadsIt) {
  const Modelled modelled(
      "void f(int n, double* A) { int m; if (n > 2) m = n;\n#pragma scop\n"
      "if (n > 2) for (int i = 0; i < m; i++) A[i] = 0;\n#pragma endscop\n}");
  EXPECT_TRUE(modelled.scop().parameters.at(1).evaluate_when.value().is_equal(
      isl::set(isl_context(), "[n] -> { : n > 2 }")));
}

TEST(Parameters, FactsGoToTheKnownContext) {
  const std::string source =
      "void f(int n, int m, double A[][64]) { __builtin_assume(n > 5);"
      " for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) A[i][j] = 0; }";
  const Modelled modelled(source, {.assume = {"m % 4 == 0 && !(m > 64)"}});
  EXPECT_TRUE(modelled.scop().context.is_subset(
      isl::set(isl_context(), "[n, m] -> { : n > 5 and m mod 4 = 0 and m <= 64 }")));
  EXPECT_TRUE(modelled.fails_for("{ : false }"));
  EXPECT_THROW(Modelled(source, {.assume = {"n * m > 0"}}), Error);
  EXPECT_THROW(Modelled(source, {.assume = {"typo > 0"}}), Error);
}

TEST(Scalars, RecomputedAssignmentsAreNoStatements) {
  const Modelled modelled = in_loop("long k = 2 * i; double t = A[k]; A[k + 1] = t;");
  ASSERT_EQ(modelled.scop().statements.size(), 2U);
  EXPECT_EQ(modelled.text_of(), "t = A[k];");
  EXPECT_TRUE(modelled.has(Access::kRead, "{ S1[i] -> t[] }", 1));
  EXPECT_EQ(modelled.scop().arrays.at(1).declared_depth, 1);
}

TEST(Scalars, CounterThatDependsOnDataIsMemory) {
  const Modelled modelled = in_function("long k = 0; for (long i = 0; i < n; i++) if (A[i] > 0) A[k++] = 1;");
  EXPECT_TRUE(modelled.has(Access::kWrite, "{ S0[] -> k[] }"));
  EXPECT_TRUE(modelled.has(Access::kMayWrite, "{ S1[i] -> k[]; S1[i] -> A[e] }", 1));
}

TEST(Scalars, FinalValueIsDefinedWhereTheRegionAssignsIt) {
  const Modelled modelled(
      "int f(int n, int m, int j, double* A) { for (int i = 0; i < n; i++) if (i > 2) for (j = 0; j < m; "
      "j++) A[j] = 0; return j; }");
  const isl::pw_aff expected(isl_context(), "[n, m] -> { [(max(m, 0))] : n > 3 }");
  EXPECT_EQ(isl_pw_aff_is_equal(modelled.scop().placement.final_values.at(0).value.get(), expected.get()),
            isl_bool_true);
}

TEST(Scalars, ReductionsAreRecognised) {
  const auto reduction = [](const std::string& statement) {
    const Modelled modelled("double f(int n, double s, int c, double* A) { for (int i = 0; i < n; i++) " +
                            statement + " return s + c; }");
    const std::vector<Accumulation>& found = modelled.statement().accumulations;
    return found.empty() ? "none" : found[0].reduction.op;
  };
  EXPECT_EQ(reduction("s -= A[i];"), "+");
  EXPECT_EQ(reduction("s = A[i] * s;"), "*");
  EXPECT_EQ(reduction("s = A[i] > s ? A[i] : s;"), "max");
  EXPECT_EQ(reduction("s = A[i] - s;"), "none");
  EXPECT_EQ(reduction("s += s * A[i];"), "none");
  EXPECT_EQ(reduction("c += A[i];"), "none");
}

}  // namespace
}  // namespace polyplay
