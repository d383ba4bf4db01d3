#include <algorithm>

#include "ask.h"
#include "view/scan.h"

namespace polyplay {
namespace {

TEST(Scan, FindsThePointsThatATestOfEachFinds) {
  const isl::set set(isl_context(),
                     "{ [i, j] : -6 <= i <= 6 and -6 <= j <= 6 and ((i + 2j) mod 3 = 1 or (2j <= i and "
                     "exists e: 3e <= i <= 3e + 1)) }");
  std::vector<Point> expected;
  for (long long i = -6; i <= 6; ++i) {
    for (long long j = -6; j <= 6; ++j) {
      if ((i + 2 * j + 30) % 3 == 1 || (2 * j <= i && (i + 30) % 3 <= 1)) expected.push_back({i, j});
    }
  }
  EXPECT_EQ(points_of(set, 1000), expected);
  EXPECT_EQ(count_points(set), static_cast<long long>(expected.size()));
  EXPECT_FALSE(points_of(set, expected.size() - 1));
  EXPECT_FALSE(count_points(isl::set(isl_context(), "{ [i] : i >= 0 }")));
}

TEST(FirstPoint, OfASetWithARemainder) {
  EXPECT_EQ(first_point(isl::set(isl_context(), "{ [i, j] : 6 <= i < 20 and j = i mod 4 }")), (Point{6, 2}));
}

Json plot_of(const std::string& source, const std::string& steps, const Json& parameters) {
  return ask("plot", {{"source", source}, {"steps", steps}, {"parameters", parameters}})["plot"];
}

TEST(Plot, GivesAValueToAnIntegerThatOnlyAStepUses) {
  const Json plot = plot_of("void f(int k, double *A) { for (int i = 0; i < 4; i++) A[i] = 0; }",
                            "cut i at=k as=low,high; reverse high", {{"k", 1}});
  EXPECT_EQ(plot["after"]["time"], Json::parse("[0, 3, 2, 1]"));
}

TEST(Plot, NumbersPointsAsTheyRanAndPlacesThemAsTheyWillRun) {
  const Json plot = plot_of("for (i = n; i > 0; i--) for (j = 0; j < 2; j++) A[i][j] = A[i + 1][j];",
                            "interchange i j", {{"n", 2}});
  EXPECT_EQ(plot["iterators"], Json::parse("[[2,0], [2,1], [1,0], [1,1]]"));
  EXPECT_EQ(plot["after"]["values"], Json::parse("[[0,2], [1,2], [0,1], [1,1]]"));
  EXPECT_EQ(plot["after"]["time"], Json::parse("[0, 2, 1, 3]"));
  EXPECT_EQ(plot["after"]["front"], Json::parse("[0, 0, 1, 1]"));
  EXPECT_EQ(plot["touches"][0], Json::parse("[[0,0,3,0], [0,1,2,0]]"));
  ASSERT_EQ(plot["arrows"]["source"].size(), 2U);
  for (size_t k = 0; k < 2; ++k)
    EXPECT_EQ(plot["arrows"]["sink"][k], plot["arrows"]["source"][k].get<int>() + 2);
}

TEST(Plot, UsesTheValueOfARunTimeTileSize) {
  const Json plot = plot_of("for (i = 0; i < n; i++) A[i] = 0;", "tile i size=T", {{"n", 4}, {"T", 3}});
  EXPECT_EQ(plot["after"]["values"], Json::parse("[[0,0], [0,1], [0,2], [1,3]]"));
}

TEST(Plot, MarksTheWitness) {
  const Json plot = plot_of("for (i = 0; i < n; i++) A[i + 2] = A[i];", "reverse i", {{"n", 4}});
  EXPECT_EQ(plot["witness"], Json::parse(R"({"source": 0, "sink": 2})"));
  EXPECT_EQ(plot["arrows"]["violated"], Json::parse("[true, true]"));
}

TEST(Plot, ChoosesValuesAtWhichEveryStatementRuns) {
  EXPECT_EQ(plot_of("for (i = 100; i < n; i++) A[i] = 0;", "", Json::object())["parameters"]["n"], 101);
}

TEST(Plot, SaysWhatItLeavesOut) {
  const Json plot = ask("plot", {{"source", "for (i = 0; i < n; i++) for (j = 0; j < n; j++) A[i][j] = 0;"},
                                 {"parameters", {{"n", 1000}}},
                                 {"maxPoints", 120}})["plot"];
  EXPECT_EQ(plot["counts"][0], 1000000);
  EXPECT_EQ(plot["omitted"], "Showing 100 of 1000000 points: the lowest 10 values of each iterator.");
}

TEST(Describe, GivesRowsAndInequalities) {
  const Json object = ask("describe", {{"objects", {"[n] -> { S[i] : 1 <= i < n }"}}})["objects"][0][0];
  EXPECT_EQ(object["tuple"], "S[i]");
  EXPECT_EQ(object["parts"][0]["columns"], Json::parse(R"(["i", "n"])"));
  EXPECT_EQ(object["parts"][0]["inequalities"], Json::parse(R"(["1 ≤ i < n"])"));
  EXPECT_EQ(object["parts"][0]["rows"][1]["coefficients"], Json::parse("[-1, 1, -1]"));
}

Json compare_with_triangle(const char* attempt) {
  return ask("compare", {{"attempt", attempt}, {"expected", "[n] -> { S[i, j] : 0 <= j <= i < n }"}});
}

TEST(Compare, GoesByMeaning) {
  EXPECT_EQ(compare_with_triangle("{ [a, b] : b >= 0 and a + 1 > b and a <= n - 1 }")["equal"], true);
}

TEST(Compare, GivesTheSmallestCounterexample) {
  EXPECT_EQ(compare_with_triangle("[n] -> { S[i, j] : 0 <= j < i < n }")["counterexample"],
            Json::parse(R"json({"parameters": {"n": 1}, "point": "S(0,0)", "onlyIn": "expected"})json"));
  EXPECT_EQ(compare_with_triangle("{ S[i, j] : i * j }")["diagnostics"][0]["code"], "bad-notation");
}

}  // namespace
}  // namespace polyplay
