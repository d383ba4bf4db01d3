// The worked examples of expressions, domains and accesses, and the cases that Polly gets wrong.
#include "modelled.h"

namespace polyplay {
namespace {

constexpr const char* kNever = "{ : false }";

TEST(Example, RemainderKeepsItsSign) {
  EXPECT_TRUE(in_loop("if ((i - 4) % 3 == -1) A[i] = 1;")
                  .has_domain("[n] -> { S0[i] : (i = 0 or i = 3) and i < n }"));
}

TEST(Example, NarrowTruncationIsExact) {
  const Modelled modelled = in_loop("if ((_BitInt(3))i < 0) A[i] = 1;");
  EXPECT_TRUE(modelled.has_domain("[n] -> { S0[i] : 0 <= i < n and i mod 8 >= 4 }"));
  EXPECT_TRUE(modelled.fails_for(kNever));
}

TEST(Example, WideTruncationIsAssumedAway) {
  const Modelled modelled = in_loop("if ((signed char)i < 5) A[i] = 1;");
  EXPECT_TRUE(modelled.has_domain("[n] -> { S0[i] : 0 <= i <= 4 and i < n }"));
  EXPECT_TRUE(modelled.fails_for("[n] -> { : n >= 129 }"));
}

TEST(Example, UnsignedComparisonAssumesOnlyItsRightSide) {
  const Modelled modelled = in_loop("if ((unsigned long)(i - 3) < (unsigned long)m) A[i] = 1;");
  EXPECT_TRUE(modelled.has_domain("[n, m] -> { S0[i] : 3 <= i < m + 3 and i < n }"));
  EXPECT_TRUE(modelled.fails_for("[n, m] -> { : n > 0 and m < 0 }"));
}

TEST(Example, BooleanParameterIsNotInverted) {
  const Modelled modelled(
      "void g(_Bool f, long n, double* A) { for (long i = 0; i < n; i++) if (f == 0) A[i] = 1; else A[i] = "
      "2; }");
  EXPECT_TRUE(modelled.has_domain("[f, n] -> { S0[i] : f = 0 and 0 <= i < n }"));
  EXPECT_TRUE(modelled.has_domain("[f, n] -> { S1[i] : f = 1 and 0 <= i < n }", 1));
}

TEST(Example, SelectIsAConjunction) {
  const Modelled modelled = in_loop("_Bool c = i > 2 ? i < m : 0; if (c) A[i] = 1;");
  EXPECT_TRUE(modelled.has_domain("[n, m] -> { S0[i] : 3 <= i < m and i < n }"));
  EXPECT_TRUE(modelled.has(Access::kWrite, "{ S0[i] -> A[i] }"));
}

TEST(Example, XorOfComparisonsIsExact) {
  const Modelled modelled = in_loop("if ((i > 2) ^ (i < m)) A[i] = 1;");
  const isl::set values(isl_context(), "[n, m] -> { : n = 7 and m = 5 }");
  EXPECT_TRUE(modelled.statement().domain.intersect_params(values).project_out_all_params().is_equal(
      isl::set(isl_context(), "{ S0[0]; S0[1]; S0[2]; S0[5]; S0[6] }")));
  EXPECT_FALSE(modelled.statement().boxed);
}

TEST(Example, SwitchFallsThrough) {
  const Modelled modelled =
      in_loop("switch (i % 4) { case 0: A[i] = 0; case 1: A[i] = 1; break; default: A[i] = 2; }");
  EXPECT_TRUE(modelled.has_domain("[n] -> { S1[i] : 0 <= i < n and i mod 4 <= 1 }", 1));
  EXPECT_TRUE(modelled.has_domain("[n] -> { S2[i] : 0 <= i < n and i mod 4 >= 2 }", 2));
}

TEST(Example, StridedLoopKeepsItsOwnValues) {
  const Modelled modelled = in_function("for (long i = 5; i < n; i += 3) A[i] = 1;");
  EXPECT_TRUE(modelled.has_domain("[n] -> { S0[i] : exists k : i = 5 + 3k and 0 <= 3k <= n - 6 }"));
  EXPECT_TRUE(modelled.has(Access::kWrite, "{ S0[i] -> A[i] }"));
}

TEST(Example, DoRunsAtLeastOnce) {
  EXPECT_TRUE(in_function("long i = 0; do A[i] = 1; while (++i < n);")
                  .has_domain("[n] -> { S0[i] : 0 <= i < n or i = 0 }"));
}

TEST(Example, LoopThatMissesItsBoundIsInvalid) {
  const Modelled modelled(
      "void f(unsigned long n, double* A) { for (unsigned long i = 0; i != n; i += 2) A[i] = 1; }");
  EXPECT_TRUE(modelled.has_domain("[n] -> { S0[i] : 0 <= i < n and i mod 2 = 0 }"));
  EXPECT_TRUE(modelled.fails_for("[n] -> { : n mod 2 = 1 or n >= 9223372036854775808 }"));
}

TEST(Example, ErrorPathIsInvalid) {
  const Modelled modelled = in_loop("if (i == 100) abort(); A[i] = 1;");
  EXPECT_TRUE(modelled.has_domain("[n] -> { S0[i] : 0 <= i < n }"));
  EXPECT_TRUE(modelled.fails_for("[n] -> { : n >= 101 }"));
  EXPECT_EQ(modelled.text(modelled.scop().assumptions.at(0).range), "i == 100");
}

TEST(Example, TestOnDataIsOneBox) {
  const Modelled modelled = in_loop("if (A[i] > 0) A[i] = 0;");
  ASSERT_EQ(modelled.scop().statements.size(), 1U);
  EXPECT_EQ(modelled.text_of(), "if (A[i] > 0) A[i] = 0;");
  EXPECT_TRUE(modelled.has(Access::kRead, "{ S0[i] -> A[i] }"));
  EXPECT_TRUE(modelled.has(Access::kMayWrite, "{ S0[i] -> A[i] }"));
  EXPECT_TRUE(modelled.has(Access::kWrite, "{ }"));
}

TEST(Example, FlatSubscriptIsTwoDimensions) {
  const Modelled modelled = in_loop("for (long j = 0; j < m; j++) A[i * m + j] = 1;");
  EXPECT_TRUE(modelled.has(Access::kWrite, "{ S0[i, j] -> A[i, j] }"));
  EXPECT_TRUE(modelled.fails_for(kNever));
}

TEST(Example, MemcpyCoversByteRanges) {
  const Modelled modelled(
      "void f(long n, char* A, char* B) { for (long i = 0; i < n; i++) memcpy(A + 8 * i, B, 4); }");
  EXPECT_TRUE(modelled.has(Access::kWrite, "{ S0[i] -> A[k] : 8i <= k <= 8i + 3 }"));
  EXPECT_TRUE(modelled.has(Access::kRead, "{ S0[i] -> B[k] : 0 <= k <= 3 }"));
}

TEST(Example, PointersGetAnOverlapTest) {
  const Modelled modelled(
      "void f(long n, double* A, double* B) { for (long i = 0; i < n; i++) A[i] = B[i + 1]; }");
  ASSERT_EQ(modelled.scop().overlap_tests.size(), 1U);
  const OverlapTest& test = modelled.scop().overlap_tests[0];
  EXPECT_TRUE(test.first_elements.is_equal(isl::set(isl_context(), "[n] -> { A[k] : 0 <= k < n }")));
  EXPECT_TRUE(test.second_elements.is_equal(isl::set(isl_context(), "[n] -> { B[k] : 1 <= k <= n }")));
}

TEST(BeyondPolly, MemsetOfUnknownLengthOnlyMayWrite) {
  const Modelled modelled(
      "void f(long n, char* A) { for (long i = 0; i < n; i++) memset(A + 2, 0, i * i); }");
  EXPECT_TRUE(modelled.has(Access::kWrite, "{ }"));
  EXPECT_TRUE(modelled.has(Access::kMayWrite, "{ S0[i] -> A[k] : k >= 2 }"));
}

TEST(BeyondPolly, NullArgumentHidesNoWrite) {
  const Modelled modelled(
      "static void g(double* unused, double* p) { if (unused) g(0, p); p[3] = 1; }\n"
      "void f(long n, double* A) { for (long i = 0; i < n; i++) { g(0, A); A[i] = 2; } }");
  const isl::union_map all(isl_context(), "[n] -> { S0[i] -> A[k] : 0 <= i < n }");
  EXPECT_TRUE(all.is_subset(modelled.accesses(Access::kMayWrite)));
}

TEST(BeyondPolly, LoopMayHaveTwoExits) {
  EXPECT_TRUE(in_loop("if (i == m) break; A[i] = 1;")
                  .has_domain("[n, m] -> { S0[i] : 0 <= i < n and (m < 0 or i < m) }"));
}

}  // namespace
}  // namespace polyplay
