// What steps say beyond their verdict: warnings, and repairs that split a loop's range.
#include "replay.h"

namespace polyplay {
namespace {

using Codes = std::vector<std::string>;

std::string with_arrays(const std::string& body) {
  return "void f(int n, int m, double *restrict X, double A[restrict][64]) {" + body + "}";
}

Codes warnings_of(const std::string& body, const std::string& script) {
  const Analysed analysed(with_arrays(body));
  const Scripted result(analysed, script);
  Codes codes;
  for (const Diagnostic& warning : result.transformed.warnings) codes.push_back(warning.code);
  return codes;
}

constexpr const char* kRectangle = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) A[i][j] += 1;";

TEST(Jam, SaysWhenItJamsNothing) {
  EXPECT_EQ(warnings_of(kRectangle, "jam i factor=2"), Codes{});
  EXPECT_EQ(warnings_of(kRectangle, "jam j factor=2"), Codes{"nothing-jammed"});
  EXPECT_EQ(warnings_of(kRectangle, "jam i factor=1"), Codes{"nothing-jammed"});
  EXPECT_EQ(warnings_of("for (int i = 0; i < n; i++) while (X[i] > 1) X[i] /= 2;", "jam i factor=2"),
            Codes{"nothing-jammed"});
}

TEST(Coalesce, KeepsMarksThatCoverAllItsLoops) {
  for (const char* body :
       {kRectangle, "for (int i = 0; i < n; i++) for (int j = 0; j < 9; j++) A[i][j]++;"}) {
    const Analysed analysed(with_arrays(body));
    const Scripted result(analysed, "parallel i; vectorize j; coalesce i j");
    const Loop& loop = result.transformed.schedule.root.children.at(0).loop.value();
    EXPECT_TRUE(loop.parallel && loop.vectorize);
    EXPECT_TRUE(result.transformed.warnings.empty());
  }
}

TEST(Coalesce, SaysWhichMarksItDrops) {
  EXPECT_EQ(warnings_of(kRectangle, "parallel i; coalesce i j"), Codes{"mark-dropped"});
  EXPECT_EQ(warnings_of(kRectangle, "vectorize j; coalesce i j"), Codes{"mark-dropped"});
  EXPECT_EQ(warnings_of("for (int i = 0; i < n; i++) for (int j = 0; j < 3; j++) A[i][j]++;",
                        "unroll j; coalesce i j"),
            Codes{"mark-dropped"});
}

/// The first repair that starts with `verb`, once it has been replayed against the original order.
std::string repair_by(const std::string& verb, const std::string& body, const std::string& script) {
  const Analysed analysed(with_arrays(body));
  const Scripted refused(analysed, script);
  for (const std::string& repair : refused.refusal.value().repairs) {
    if (!repair.starts_with(verb)) continue;
    const Scripted repaired(analysed, repair);
    for (const long long n : {1, 8, 9}) {
      const ParameterValues values{{"n", n}, {"m", 5}};
      EXPECT_EQ(Replay(analysed.scop, repaired.transformed.schedule, values)
                    .difference_from(Replay(analysed.scop, analysed.scop.original, values)),
                "");
    }
    return repair;
  }
  return "";
}

TEST(Repairs, PeelAnIterationThatAllOthersDependOn) {
  EXPECT_EQ(repair_by("peel", "for (int i = 0; i < n; i++) X[i] = X[0] + 1;", "parallel i"),
            "peel i first=1; parallel i");
  EXPECT_EQ(repair_by("peel", "for (int i = 0; i < n; i++) X[i] = X[n - 1] + 1;", "parallel i"),
            "peel i last=1; parallel i");
  EXPECT_EQ(repair_by("peel", "for (int i = n; i > 0; i--) X[i] = X[n] + 1;", "reverse i"),
            "peel i first=1; reverse i");
}

TEST(Repairs, CutWhereDependencesCross) {
  for (const char* body : {"for (int i = 0; i < n; i++) X[i] = X[n - 1 - i] + 1;",
                           "for (int i = n - 1; i >= 0; i--) X[i] = X[n - 1 - i] + 1;",
                           "for (int i = 0; i < n; i++) X[i] = X[n / 2] + 1;",
                           "for (int k = 0; k < n; k++) for (int i = 0; i < n; i++) X[i] += X[k];"}) {
    EXPECT_NE(repair_by("cut", body, "parallel i"), "") << body;
  }
}

TEST(Repairs, DoNotCutARecurrenceIntoSingleIterations) {
  for (const char* body :
       {"for (int i = 1; i < n; i++) X[i] = X[i - 1];", "for (int i = 1; i < 4; i++) X[i] = X[i - 1];"})
    EXPECT_EQ(repair_by("", body, "parallel i"), "") << body;
}

}  // namespace
}  // namespace polyplay
