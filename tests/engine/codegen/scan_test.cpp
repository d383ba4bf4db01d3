// Which instances the generated loops run, and in which groups.
#include "generated.h"

namespace polyplay {
namespace {

/// The first iterator of each instance, grouped by the values of the outer `depth` loops.
std::vector<Point> tiles_of(const std::vector<Visit>& visits, int depth) {
  std::vector<Point> tiles;
  Point current;
  for (const Visit& visit : visits) {
    const Point tile(visit.loops.begin(), visit.loops.begin() + depth);
    if (tiles.empty() || tile != current) tiles.emplace_back();
    current = tile;
    tiles.back().push_back(visit.iterators[0]);
  }
  return tiles;
}

const std::string kStrided = "for (i = L; i < U; i += 3) A[i] = 0;";
const Values kBounds{{"L", 5}, {"U", 20}, {"T", 2}};

TEST(Tiles, LieOnAGridFromZero) {
  const std::vector<Point> expected{{5}, {8, 11}, {14, 17}};
  EXPECT_EQ(tiles_of(Generated(kStrided, "tile i size=2").run(kBounds), 1), expected);
  EXPECT_EQ(tiles_of(Generated(kStrided, "tile i size=T").run(kBounds), 1), expected);
}

TEST(Tiles, CanStartAtTheFirstIteration) {
  const std::vector<Point> expected{{5, 8}, {11, 14}, {17}};
  EXPECT_EQ(tiles_of(Generated(kStrided, "tile i size=2 origin=start").run(kBounds), 1), expected);
  EXPECT_EQ(tiles_of(Generated(kStrided, "tile i size=T origin=start").run(kBounds), 1), expected);
}

TEST(Tiles, OfATriangleArePartlyFull) {
  for (const char* steps : {"tile i j size=4,4", "tile i j size=T,T"}) {
    const Generated code("for (i = 0; i < 8; i++) for (j = 0; j <= i; j++) A[i][j] = 0;", steps);
    std::vector<size_t> sizes;
    for (const Point& tile : tiles_of(code.run({{"T", 4}}), 2)) sizes.push_back(tile.size());
    EXPECT_EQ(sizes, (std::vector<size_t>{10, 16, 10})) << steps;
  }
}

TEST(Tiles, ThatAreFullCanBeUnrolledAlone) {
  const Generated code("for (i = 0; i < n; i++) A[i] = 0;",
                       "tile i size=4 as=t; isolate i; unroll i where=\"4 * t + 3 < n\"");
  EXPECT_EQ(occurrences(code.nest(), "A["), 5) << code.nest();
  for (long long n = -1; n < 14; ++n) {
    const std::vector<Visit> visits = code.run({{"n", n}});
    ASSERT_EQ(static_cast<long long>(visits.size()), std::max(n, 0LL));
    for (long long i = 0; i < n; ++i) EXPECT_EQ(visits[i].iterators[0], i);
    // The copies lie directly in the loop over full tiles.
    for (long long i = 0; i < n / 4 * 4; ++i) EXPECT_EQ(visits[i].loops, Point{i / 4 * 4});
  }
}

TEST(Coalescing, RecoversBothIndices) {
  for (const char* source : {"for (i = 1; i < n; i += 2) for (j = 2; j < m; j++) A[i][j] = 0;",
                             "for (i = 1; i < 6; i += 2) for (j = 2; j < 6; j++) A[i][j] = 0;"}) {
    const std::vector<Visit> visits = Generated(source, "coalesce i j").run({{"n", 6}, {"m", 6}});
    ASSERT_EQ(visits.size(), 12U);
    EXPECT_EQ(visits[7].loops, Point{7});
    EXPECT_EQ(visits[7].iterators, (Point{3, 5}));
  }
}

TEST(Coalescing, OfTwoEmptyLoopsIsEmpty) {
  const Generated code("for (i = 0; i < n; i++) for (j = 0; j < m; j++) A[i][j] = 0;", "coalesce i j");
  EXPECT_EQ(occurrences(code.nest(), "for ("), 1);
  EXPECT_TRUE(code.run({{"n", -2}, {"m", -3}}).empty());
}

TEST(Unrolling, NeedsAConstantBound) {
  EXPECT_EQ(failure_of("for (i = 0; i < n; i++) A[i] = 0;", "unroll i").failure, Failure::kUsage);
  EXPECT_EQ(failure_of("[n] -> { S[i] -> [i] : 0 <= i < n } { : } { [i] -> unroll[0] }").diagnostic.code,
            "unroll-unbounded");
  const Generated bounded("for (i = 0; i < n && i < 3; i++) A[i] = 0;", "unroll i");
  EXPECT_EQ(occurrences(bounded.nest(), "A["), 3);
  EXPECT_EQ(occurrences(bounded.nest(), "if ("), 3);
  EXPECT_EQ(bounded.run({{"n", 2}}).size(), 2U);
}

TEST(Unrolling, StopsAtTheLimitOfCopies) {
  EXPECT_EQ(failure_of("{ S[i] -> [i] : 0 <= i < 100000 } { : } { [i] -> unroll[0] }").failure,
            Failure::kLimit);
}

const std::string kStaggered =
    "domain: { P[i] : 0 <= i <= 5; Q[i] : 3 <= i <= 8 }\nschedule: { P[i] -> [i, 0]; Q[i] -> [i, 1] }";

TEST(Options, AtomicKeepsOneLoop) {
  EXPECT_EQ(Generated(kStaggered, "atomic i").nest(),
            "for (int i = 0; i < 9; i++) {\n"
            "  if (i <= 5)\n"
            "    P(i);\n"
            "  if (i >= 3)\n"
            "    Q(i);\n"
            "}\n");
}

TEST(Options, SeparateSplitsTheRange) {
  EXPECT_EQ(Generated(kStaggered, "separate i").nest(),
            "for (int i = 0; i < 3; i++)\n"
            "  P(i);\n"
            "for (int i = 3; i < 6; i++) {\n"
            "  P(i);\n"
            "  Q(i);\n"
            "}\n"
            "for (int i = 6; i < 9; i++)\n"
            "  Q(i);\n");
}

TEST(Options, AtomicBeatsUnrollOnAMap) {
  EXPECT_EQ(Generated("{ S[i] -> [i] : 0 <= i < 3 } { : } { [i] -> atomic[0]; [i] -> unroll[0] }").nest(),
            "for (int c0 = 0; c0 < 3; c0++)\n  S(c0);\n");
}

}  // namespace
}  // namespace polyplay
