// What the rules of `auto` say that they did, and why they declined.
#include "transform/auto/remarks.h"

#include "replay.h"

namespace polyplay {
namespace {

/// The remarks of one rule with one outcome, each as "source text of its loop: message".
std::vector<std::string> remarks_on(const std::string& body, const std::string& script,
                                    const std::string& rule, Remark::Outcome outcome) {
  const std::string source = "void f(int n, double A[][64], double B[][64], double C[][64]) {" + body + "}";
  const Analysed analysed(source);
  const Scripted result(analysed, script);
  std::vector<std::string> found;
  for (const Remark& remark : result.transformed.remarks) {
    if (remark.rule == rule && remark.outcome == outcome)
      found.push_back(source.substr(remark.range.begin, std::size("for (int i") - 1) + ": " + remark.message);
  }
  return found;
}

using Lines = std::vector<std::string>;

TEST(Remarks, SayWhatWasDoneToWhichLoop) {
  const char* product =
      "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)"
      " C[i][j] += A[i][k] * B[k][j];";
  EXPECT_EQ(remarks_on(product, "auto tile=8", "tile", Remark::kApplied),
            Lines{"for (int i: Tiles `i`, `j` and `k`, as `tile=` asks."});
  EXPECT_EQ(remarks_on(product, "auto tile=0", "tile", Remark::kApplied), Lines{});
  EXPECT_EQ(remarks_on(product, "auto tile=8", "vectorize", Remark::kApplied),
            Lines{"for (int j: `j` is innermost, and carries no dependence."});
  EXPECT_EQ(remarks_on(product, "tile i j size=4", "tile", Remark::kApplied), Lines{});
}

TEST(Remarks, SayWhyARuleDeclined) {
  EXPECT_EQ(
      remarks_on("for (int i = 1; i < n; i++) A[0][i] = A[0][i - 1];", "auto", "parallel", Remark::kDeclined),
      Lines{"for (int i: `i` carries a dependence."});
  const char* two_passes =
      "for (int i = 0; i < n; i++) for (int j = 0; j < 64; j++) A[i][j] += 1;"
      "for (int p = 0; p < n; p++) for (int q = 0; q < 64; q++) B[p][q] = A[p + 1][q];";
  EXPECT_EQ(remarks_on(two_passes, "auto", "fuse", Remark::kDeclined),
            Lines{"for (int p: Fusion with the nest before it would break a dependence."});
}

TEST(Remarks, TellAFaultInARuleFromALimit) {
  const Analysed analysed("void f(int n, double A[]) { for (int i = 0; i < n; i++) A[i] = 0; }");
  const Scripted original(analysed, "");
  const auto outcome_of = [&](const std::function<bool()>& work) {
    transform::Draft draft(original.subject);
    EXPECT_FALSE(transform::rules::kTile.attempt(draft, -1, work));
    return draft.remarks.at(0).outcome;
  };
  EXPECT_EQ(outcome_of([]() -> bool { throw Error(Failure::kLimit, "too-deep", "Too deep."); }),
            Remark::kDeclined);
  EXPECT_EQ(outcome_of([]() -> bool { throw Error(Failure::kUsage, "unknown-loop", "No loop."); }),
            Remark::kFailed);
  EXPECT_EQ(
      outcome_of([] { return isl::set(isl_context(), "{ [i] }").is_equal(isl::set(isl_context(), "{")); }),
      Remark::kFailed);
}

}  // namespace
}  // namespace polyplay
