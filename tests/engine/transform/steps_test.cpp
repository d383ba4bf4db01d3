// What each step means, what it refuses, and what is offered in its place.
#include <algorithm>

#include "replay.h"
#include "support/numbers.h"

namespace polyplay {
namespace {

std::string kernel(const std::string& body) {
  return "void log_it(int);\nvoid kernel(int n, int m, int h, double A[][64], double B[][64], double V[], "
         "double W[]) {\n" +
         body + "\n}";
}

const char* const kSquare = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) A[i][j] += 1;";
const char* const kTriangle = "for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) A[i][j] += 1;";
const char* const kStrided = "for (int i = 5; i < 3 * n; i += 3) for (int j = m; j > 0; j--) A[i][j] += 1;";
const char* const kBackward =
    "for (int i = 1; i < n; i++) for (int j = 0; j < m; j++) A[i][j] = A[i - 1][j + 1];";
const char* const kTwoLoops =
    "for (int i = 0; i < n; i++) P: V[i] = 1; for (int i = 0; i < n; i++) Q: W[i] = V[i + 2];";
const char* const kRowSums =
    "for (int i = 0; i < n; i++) { double s = 0; for (int j = 0; j < m; j++) s += A[i][j]; V[i] = s; }";
const char* const kImperfect =
    "for (int i = 0; i < n; i++) { V[i] = 0; for (int j = 0; j < m; j++) V[i] += A[i][j]; }";
const char* const kProduct =
    "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) A[i][j] += B[i][k] "
    "* B[k][j];";
const char* const kJacobi =
    "for (int t = 0; t < m; t++) { for (int i = 1; i < n; i++) W[i] = V[i - 1] + V[i + 1];"
    " for (int i = 1; i < n; i++) V[i] = W[i - 1] + W[i + 1]; }";

ParameterValues values() { return {{"n", 7}, {"m", 6}, {"h", 2}}; }

using Key = std::function<Point(int s, long long i, long long j)>;

/// The script is legal, and runs the instances in the order of `key`. Run-time sizes are 3.
void expect_order(const std::string& body, const std::string& script, const Key& key) {
  SCOPED_TRACE(script);
  const Analysed analysed(kernel(body));
  const Scripted result(analysed, script);
  EXPECT_FALSE(result.refusal);
  const Replay original(analysed.scop, analysed.scop.original, values());
  const Replay replay(analysed.scop, result.transformed.schedule, values());
  EXPECT_EQ(replay.difference_from(original), "");
  std::vector<Instance> expected = original.instances();
  std::ranges::sort(expected, {}, [&](const Instance& x) {
    return key(x.statement, x.point[0], x.point.size() > 1 ? x.point[1] : 0);
  });
  EXPECT_TRUE(replay.instances() == expected);
}

#define ORDER(...)                                                                         \
  [](int s [[maybe_unused]], long long i [[maybe_unused]], long long j [[maybe_unused]]) { \
    return Point{__VA_ARGS__};                                                             \
  }

void expect_error(const std::string& body, const std::string& script, const std::string& part,
                  Failure failure = Failure::kUsage) {
  SCOPED_TRACE(script);
  const Analysed analysed(kernel(body));
  try {
    const Scripted result(analysed, script);
    ADD_FAILURE() << "no error";
  } catch (const Error& error) {
    std::string text = error.diagnostic.message;
    for (const std::string& note : error.diagnostic.notes) text += " " + note;
    EXPECT_NE(text.find(part), std::string::npos) << text;
    EXPECT_EQ(error.failure, failure);
    EXPECT_EQ(error.diagnostic.range.file, SourceRange::kSteps);
    EXPECT_LE(error.diagnostic.range.end, script.size());
  }
}

std::string first_repair(const std::string& body, const std::string& script) {
  const Analysed analysed(kernel(body));
  const Scripted result(analysed, script);
  return !result.refusal ? "legal" : result.refusal->repairs.empty() ? "none" : result.refusal->repairs[0];
}

TEST(Script, ForgivesCaseSpacesQuotesAndComments) {
  EXPECT_EQ(to_text(parse_script("  TILE i, j  Size = 4, 8 as='a,b' # why; not\n\n;cut i at=n / 2\r\n")),
            "tile i j size=\"4, 8\" as=a,b; cut i at=\"n / 2\"");
  EXPECT_EQ(parse_script("schedule { A[i] -> [i]; B[i] -> [i] }; reverse i").size(), 2);
  EXPECT_EQ(parse_script("unroll i where=i == 3").at(0).options.at(0).second.text, "i == 3");
}

TEST(Script, PrintsWhatItReadsBack) {
  const std::string tree = R"({ domain: "{ S[i] }", child: { schedule: "[{ S[i] -> [i] }]" } })";
  const Script script = parse_script("schedule \"" + tree + "\"");
  EXPECT_EQ(script.at(0).operands.at(0).text, tree);
  EXPECT_EQ(parse_script(to_text(script)).at(0).operands.at(0).text, tree);
}

TEST(Tile, CountsFromZeroInStepsOfTheSourceLoop) {
  expect_order(kTriangle, "tile i j size=4,2", ORDER(i / 4, j / 2, i, j));
  expect_order(kStrided, "tile i j size=2,4", ORDER(i / 6, floor_div(-j, 4), i, -j));
  expect_order(kStrided, "tile i j size=T,4 origin=start", ORDER((i - 5) / 9, (6 - j) / 4, i, -j));
  expect_order(kSquare, "tile i j size=4; tile i j size=2,T", ORDER(i / 4, j / 4, i / 2, j / 3, i, j));
  expect_order(kSquare, "tile i j size=2,2; tile ti tj size=2,2", ORDER(i / 4, j / 4, i / 2, j / 2, i, j));
  expect_order(kBackward, "skew j by=i; tile i j size=T,U", ORDER(i / 3, (i + j) / 3, i, j));
  expect_order(kSquare, "tile i j size=T,U; reverse ti; interchange ti tj", ORDER(j / 3, -(i / 3), i, j));
}

TEST(ImperfectNests, AreDistributedWhereThatIsLegalAndElseSunk) {
  expect_order(kImperfect, "interchange i j; parallel i", ORDER(s, j, i));
  expect_order(
      "for (int i = 1; i < n; i++) { V[i] = A[i - 1][0]; for (int j = 0; j < m; j++) A[i][j] = V[i]; }",
      "tile i j size=2,2", ORDER(i / 2, j / 2, i, j, s));
}

TEST(Reordering, UsesTheLoopsOwnVariables) {
  expect_order(kStrided, "skew j by=i factor=2; interchange i j", ORDER(-(j + 2 * i), i));
  expect_order(kSquare, "reverse i; skew j by=i; interchange i j", ORDER(j - i, -i));
  expect_order(kStrided, "matrix i j by=[[0,1],[1,0]]", ORDER(-j, i));
  expect_order(kSquare, "wavefront i j", ORDER(i + j, j));
  expect_order(kTwoLoops, "shift P.i by=h; shift Q.i by=h+n; fuse P.i Q.i", ORDER(s, i));
  expect_order(kTwoLoops, "fuse P.i Q.i; shift i by=2 only=Q", ORDER(i + 2LL * s, s));
}

TEST(Splitting, LeavesPiecesThatCanBeNamed) {
  expect_order(kSquare, "cut i at=n/2 as=low,high; interchange high j; reverse low.j",
               ORDER(i / 3 > 0, i < 3 ? i : j, i < 3 ? -j : i));
  expect_order(kSquare, "cut i at=h; reverse i@2", ORDER(i >= 2, i < 2 ? i : -i, j));
  expect_order(kSquare, "peel i first=1 last=2; reverse j", ORDER(i, i < 1 || i > 4 ? j : -j));
  expect_order(kTriangle, "peel j last=1; distribute i", ORDER(i == j, i, j));
}

TEST(Jam, GivesEachCopyItsOwnPrivateScalar) {
  expect_order(kRowSums, "jam i factor=2", ORDER(i / 2, s, j, i));
  expect_order(kSquare, "jam i factor=4; jam j factor=2", ORDER(i / 4, j / 2, j, i));
}

TEST(Expand, LetsCodeAfterTheLoopReadTheLastCell) {
  const Analysed analysed(
      kernel("double x = 7; for (int i = 0; i < n; i++) { x = V[i]; W[i] = x; } V[0] = x;"));
  const Scripted result(analysed, "expand x; distribute i");
  EXPECT_FALSE(result.refusal);
  for (const long long n : {0, 1, 4}) {
    const Replay original(analysed.scop, analysed.scop.original, {{"n", n}});
    EXPECT_EQ(Replay(analysed.scop, result.transformed.schedule, {{"n", n}}).difference_from(original), "");
  }
  EXPECT_NE(first_repair(kRowSums, "expand s; parallel j"), "legal");
}

TEST(Coalesce, IsAnOrdinaryLoopWhenInnerCountsAreConstant) {
  expect_order("for (int i = 1; i < n; i += 2) for (int j = 2; j < 6; j++) A[i][j] = 0;",
               "coalesce i j as=c; tile c size=3; reverse c", ORDER((i / 2 * 4 + j - 2) / 3, -i, -j));
  expect_order("for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) if (i != j) A[i][j] = 0;",
               "coalesce i j; reverse ij; parallel ij", ORDER(-i, -j));
}

TEST(Schedule, TakesMapsAndTreesAndKeepsTheOrderOfTies) {
  expect_order(kStrided, "schedule \"{ S0[i,j] -> [floor(j/2)] }\"", ORDER(j / 2, i, -j));
  expect_order(kSquare, "schedule \"{ S0[a,b] -> [n - b, a] }\"; tile i size=2", ORDER(-j, i));
  expect_order(kSquare,
               R"(schedule '{ domain: "{ S0[i,j] }", child: { schedule: "[{ S0[i,j] -> [j] }]" } }')",
               ORDER(j, i));
}

TEST(Isolate, SetsApartExactlyTheFullTiles) {
  const Analysed analysed(kernel(kSquare));
  const Scripted result(analysed, "tile i j size=4,2; isolate i j");
  const Loop& inner_tile = *leaves_of(result.transformed.schedule.root)[0].loops[1];
  const isl::set full(isl_context(), "[n, m] -> { [a, b] : a, b >= 0 and 4a + 3 < n and 2b + 1 < m }");
  EXPECT_TRUE(inner_tile.isolated && inner_tile.isolated->is_equal(full));
}

TEST(Errors, NameTheCause) {
  expect_error(kSquare, "tlie i size=4", "Did you mean `tile`?");
  expect_error(kSquare, "tile i sise=4", "Did you mean `size`?");
  expect_error(kSquare, "tile i size=", "has no value");
  expect_error(kSquare, "tile i size=0", "at least 1");
  expect_error(kSquare, "tile i size=99999999999999999999", "too large");
  expect_error(kSquare, "tile i j size=2,3,4", "3 sizes");
  expect_error(kSquare, "tile i size=j", "iterator");
  expect_error(kSquare, "tile i size=4 as=for", "cannot be the name");
  expect_error(kSquare, "reverse I", "Did you mean `i`?");
  expect_error(kTwoLoops, "reverse i", "`P.i` or `Q.i`");
  expect_error(kTwoLoops, "interchange P.i Q.i", "one nest");
  expect_error(kSquare, "interchange i i", "twice");
  expect_error(kSquare, "tile i j size=T,U; skew tj by=ti", "not affine");
  expect_error(kSquare, "coalesce i j; tile ij size=4", "not affine");
  expect_error(kSquare, "coalesce i j; reverse j", "coalesced into `ij`");
  expect_error(kTriangle, "coalesce i j", "rectangular");
  expect_error(kSquare, "skew j by=i; tile i j size=2 origin=start", "rectangular");
  expect_error(kSquare, "matrix i j by=[[2,0],[0,1]]", "determinant is 2");
  expect_error(kSquare, "cut i at=n*m", "not affine");
  expect_error(kSquare, "cut i at=(n", "never closed");
  expect_error(kSquare, "unroll i", "no constant bounds");
  expect_error(kSquare, "tile i j size=64; unroll i j", "4096 copies", Failure::kLimit);
  expect_error(kSquare, "isolate i", "not a point loop");
  expect_error(kRowSums, "parallel j reduce=max", "no reduction `max`");
  expect_error(kSquare, "expand A", "is an array");
  expect_error(kTwoLoops, "schedule \"{ P[i] -> [i] }\"", "leaves out `Q[i]`");
  expect_error(kSquare, "schedule \"{ S0[i,j] -> [i] : j > 0 }\"", "never run");
  expect_error(kSquare, "schedule \"{ S0[i,j] -> [t] : i <= t <= i + 1 }\"", "run twice");
  expect_error(kSquare, "schedule \"{ S0[i,j] -> [i*j] }\"", "cannot read");
}

TEST(Judge, BlamesTheStepAfterWhichTheScheduleIsNeverLegal) {
  const Analysed analysed(kernel(kBackward));
  const Scripted result(analysed, "reverse i; reverse i; interchange i j; unroll i factor=2");
  ASSERT_TRUE(result.refusal);
  EXPECT_EQ(result.refusal->step, 2);
  EXPECT_EQ(result.refusal->diagnostic.message, "`interchange i j` reverses a dependence.");
  EXPECT_EQ(result.refusal->diagnostic.notes.at(0), result.refusal->witness.sentence);
}

TEST(Judge, MentionsPureWhenACallIsTheCause) {
  const Analysed analysed(kernel("for (int i = 0; i < n; i++) log_it(i);"));
  const Scripted result(analysed, "reverse i");
  ASSERT_TRUE(result.refusal);
  EXPECT_NE(result.refusal->diagnostic.notes.at(1).find("--pure"), std::string::npos);
}

TEST(Repairs, AreTheSmallestThatKeepTheIntent) {
  EXPECT_EQ(first_repair(kBackward, "interchange i j"), "skew j by=i factor=1; interchange i j");
  EXPECT_EQ(first_repair(kTwoLoops, "fuse P.i Q.i"), "shift Q.i by=2; fuse P.i Q.i");
  EXPECT_EQ(first_repair(kRowSums, "distribute i"), "expand s; distribute i");
  EXPECT_EQ(first_repair(kRowSums, "parallel j"), "parallel j reduce=s");
  EXPECT_EQ(first_repair(kJacobi, "tile t S0.i size=4"),
            "shift S1.i by=1; fuse S0.i S1.i; skew i by=t factor=2; tile t S0.i size=4");
  EXPECT_EQ(first_repair("for (int i = 1; i < n; i++) V[i] += V[i - 1];", "reverse i"), "none");
}

TEST(Offers, SayWhichStepsAreLegal) {
  const Analysed analysed(kernel(kBackward));
  const Scripted result(analysed, "");
  std::map<std::string, bool> legal;
  for (const Offer& offer :
       offers_for_loop(result.subject, {}, analysed.scop.statements[0].iterators[1].loop)) {
    legal[offer.step] = offer.legal;
    EXPECT_EQ(offer.reason.empty(), offer.legal);
  }
  EXPECT_TRUE(legal.at("parallel j"));
  EXPECT_FALSE(legal.at("interchange i j"));
  EXPECT_FALSE(legal.contains("unroll j"));
}

TEST(Auto, ReportsAScriptThatGivesTheSameOrder) {
  for (const char* body :
       {kSquare, kStrided, kBackward, kTwoLoops, kRowSums, kImperfect, kProduct, kJacobi}) {
    for (const char* script : {"auto", "auto tile=2", "auto tile=0", "reverse S0.i; auto tile=3"}) {
      if (body == kTwoLoops && script[0] == 'r') continue;
      SCOPED_TRACE(std::string(body) + script);
      const Analysed analysed(kernel(body));
      const Scripted automatic(analysed, script);
      EXPECT_FALSE(automatic.refusal);
      EXPECT_EQ(automatic.transformed.explicit_script.find("auto"), std::string::npos);
      const Scripted spelled_out(analysed, automatic.transformed.explicit_script);
      const Replay replay(analysed.scop, automatic.transformed.schedule, values());
      EXPECT_TRUE(replay.instances() ==
                  Replay(analysed.scop, spelled_out.transformed.schedule, values()).instances());
      EXPECT_EQ(replay.difference_from(Replay(analysed.scop, analysed.scop.original, values())), "");
    }
  }
}

TEST(Auto, TilesAProductWithTheRowLoopInnermost) {
  const Analysed analysed(kernel(kProduct));
  EXPECT_EQ(Scripted(analysed, "auto tile=32").transformed.explicit_script,
            "tile i j k size=32,32,32\ninterchange j k\nparallel ti tj work=32768\nvectorize j");
}

TEST(Auto, GivesTheSameStepsWhateverSizesCameBefore) {
  // Tiles of 32 hold these dependences, and tiles of 24 do not.
  const std::string aligned =
      "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) A[i][j] += A[i / 32 * 32][j];";
  for (const std::string& body : {std::string(kProduct), aligned}) {
    const Analysed analysed(kernel(body));
    AutoMemory memory;
    const Subject subject{analysed.scop, analysed.dependences, analysed.program->names, nullptr, &memory};
    for (const char* script : {"auto tile=24", "auto", "auto tile=32", "auto tile=0", "auto tile=5"}) {
      const Transformed result = apply_script(subject, parse_script(script));
      EXPECT_EQ(result.explicit_script, Scripted(analysed, script).transformed.explicit_script) << script;
      EXPECT_TRUE(is_legal(analysed.scop, analysed.dependences, result.schedule)) << script;
    }
  }
}

TEST(Auto, MakesAWavefrontWhereNoLoopIsParallel) {
  const Analysed analysed(
      kernel("for (int i = 1; i < n; i++) for (int j = 1; j < m; j++) A[i][j] = A[i - 1][j] + A[i][j - 1];"));
  EXPECT_NE(Scripted(analysed, "auto").transformed.explicit_script.find("wavefront"), std::string::npos);
}

TEST(Auto, OnlyMarksANestThatItCannotImprove) {
  const Analysed analysed(kernel(kSquare));
  EXPECT_EQ(Scripted(analysed, "auto").transformed.explicit_script,
            "parallel i work=32768\nvectorize j\nbypass work=32768");
}

}  // namespace
}  // namespace polyplay
