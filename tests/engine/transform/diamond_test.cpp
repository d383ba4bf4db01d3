// Diamond tiles: their order, and that they keep the result.
#include <algorithm>

#include "replay.h"
#include "support/numbers.h"

namespace polyplay {
namespace {

std::string stencil(const std::string& body) {
  return "void f(int n, int m, double A[][64], double V[], double W[]) { for (int t = 0; t < m; t++) {" +
         body + "} }";
}

std::string sweep(const std::string& statement) { return "for (int i = 3; i < n; i++) " + statement; }

/// Runs the script, which must be legal and keep every read's source, and returns the order.
std::vector<Instance> legal_order(const std::string& body, const std::string& script) {
  const Analysed analysed(stencil(body));
  const Scripted result(analysed, script);
  EXPECT_FALSE(result.refusal) << body;
  const ParameterValues values{{"n", 17}, {"m", 7}};
  const Replay replay(analysed.scop, result.transformed.schedule, values);
  EXPECT_EQ(replay.difference_from(Replay(analysed.scop, analysed.scop.original, values)), "") << body;
  return replay.instances();
}

TEST(Diamond, RunsRowsOfTilesWhoseSidesFollowTheExtremeDependences) {
  struct Case {
    const char* statement;
    long long down;
    long long up;
  };
  for (const Case& each : {Case{"A[t + 1][i] = A[t][i - 1] + A[t][i + 1];", 1, 1},
                           Case{"A[(t + 1) % 2][i] = A[t % 2][i - 1] + A[t % 2][i + 1];", 1, 1},
                           Case{"A[t + 1][i] = A[t][i - 1] + A[t][i + 3];", 3, 1},
                           Case{"A[t + 2][i] = A[t][i - 3] + A[t][i + 2];", 1, 2},
                           Case{"A[t + 1][i] = A[t][i - 1];", 0, 1}, Case{"A[t][i] = 0;", 1, 1}}) {
    const std::vector<Instance> order = legal_order(sweep(each.statement), "diamond t i size=4");
    EXPECT_EQ(order.size(), 14U * 7);
    EXPECT_TRUE(std::ranges::is_sorted(order, {}, [&](const Instance& instance) {
      const long long t = instance.point[0];
      const long long i = instance.point[1];
      const long long u = floor_div(each.down * t + i, 4);
      return Point{u + floor_div(each.up * t - i, 4), u, t, i};
    })) << each.statement;
  }
}

TEST(Diamond, TakesTwoSweepsOnceEachHasItsOwnTime) {
  legal_order(sweep("W[i] = V[i - 1] + V[i + 1];") + sweep("V[i] = W[i - 1] + W[i + 1];"),
              "schedule \"{ S0[t,i] -> [2t,i]; S1[t,i] -> [2t+1,i] }\" as=t,i; diamond t i size=4");
}

TEST(Diamond, IsRefusedForADependenceWithinATimeStep) {
  const Analysed analysed(stencil(sweep("V[i] = V[i - 1] + V[i + 1];")));
  const Scripted result(analysed, "diamond t i size=4");
  EXPECT_EQ(result.refusal.value_or(Refusal()).repairs,
            std::vector<std::string>{"skew i by=t factor=1; tile t i size=4"});
}

}  // namespace
}  // namespace polyplay
