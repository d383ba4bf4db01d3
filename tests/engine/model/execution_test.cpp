// Each program is compiled into this test and also modelled from its text. For every pair of parameter
// values, the model must write the same elements in the same order as the compiled code.
#include <functional>

#include "modelled.h"
#include "support/numbers.h"

namespace polyplay {
namespace {

using Writes = std::vector<long long>;

Writes modelled_writes(const Scop& scop, const isl::set& values) {
  isl::union_map writes = isl::union_map::empty(isl_context());
  for (const Statement& statement : scop.statements) {
    EXPECT_FALSE(statement.boxed);
    for (const Access& access : statement.accesses) {
      if (access.kind == Access::kWrite && scop.arrays[access.array].name == "A")
        writes = writes.unite(access.relation);
    }
  }
  const isl::union_map timed = instance_to_time(scop.original.root).reverse().apply_range(writes);
  std::vector<Writes> points;
  timed.intersect_params(values).project_out_all_params().wrap().foreach_point([&](const isl::point& point) {
    const isl::multi_val coordinates = point.multi_val();
    points.emplace_back();
    for (unsigned k = 0; k < coordinates.size(); ++k)
      points.back().push_back(to_integer(coordinates.at(static_cast<int>(k))));
  });
  std::ranges::sort(points);
  Writes elements;
  for (const Writes& point : points) elements.push_back(point.back());
  return elements;
}

void compare(const std::string& body, const std::function<void(int, int, Writes&)>& run) {
  const Modelled modelled("#define S(x) A[x] = 1\nvoid f(int n, int m, double* A) {" + body + "}");
  ASSERT_EQ(modelled.model.regions.size(), 1U);
  size_t compared = 0;
  for (const int n : {-3, 0, 1, 4, 9}) {
    for (const int m : {-2, 0, 3, 7}) {
      const isl::set values(
          isl_context(), "[n, m] -> { : n = " + std::to_string(n) + " and m = " + std::to_string(m) + " }");
      if (!values.is_subset(modelled.scop().valid())) {
        EXPECT_TRUE(n <= 0 || m <= 0) << "the model does not hold for n = " << n << ", m = " << m;
        continue;
      }
      Writes expected;
      run(n, m, expected);
      compared += expected.size();
      ASSERT_EQ(modelled_writes(modelled.scop(), values), expected) << "n = " << n << ", m = " << m;
    }
  }
  EXPECT_GT(compared, 0U);
}

#define S(x) writes.push_back(x)
#define RUNS_AS_COMPILED(name, ...)                                                              \
  TEST(Execution, name) {                                                                        \
    compare(#__VA_ARGS__,                                                                        \
            []([[maybe_unused]] int n, [[maybe_unused]] int m, Writes& writes) { __VA_ARGS__ }); \
  }

// clang-format off
RUNS_AS_COMPILED(Triangle, for (int i = 0; i < n; i++) for (int j = i; j <= m; j++) S(100 * i + j);)
RUNS_AS_COMPILED(StridesUpAndDown, for (int i = n; i > -4; i -= 3) for (int j = i; j < m; j += 2) S(100 * i + j);)
RUNS_AS_COMPILED(ImperfectNest, for (int i = 0; i < n; i++) { S(i); for (int j = 0; j < m; j++) S(50 + j); S(-i); })
RUNS_AS_COMPILED(MinAndMaxBounds,
  for (int i = 0; i < n; i++) for (int j = i - 2 > 0 ? i - 2 : 0; j < (m < i + 3 ? m : i + 3); j++) S(100 * i + j);)
RUNS_AS_COMPILED(DivisionRoundsTowardsZero,
  for (int i = -n; i < n; i++) if (i % 3 == -1 || i / 4 == m / 2) S(i / 2); else S(100 + i % 5);)
RUNS_AS_COMPILED(BitsAndShifts,
  for (int i = -n; i < (m & ~1); i++) if ((i & 3) != 2) S((i >> 1) + 100 * (i ^ 1));)
RUNS_AS_COMPILED(BreakAndContinue,
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) {
    if ((i + j) % 3 == 0) continue;
    if (j > i) { S(-j); break; }
    S(100 * i + j);
  })
RUNS_AS_COMPILED(BreakOnEqualityEndsOnlyLoopsThatMeetIt,
  for (int i = 2; i < n; i++) { if (i == m) break; S(i); })
RUNS_AS_COMPILED(GotoOutOfTwoLoops,
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { if (i + j == 8) goto out; S(100 * i + j); }
  out: S(-1);)
RUNS_AS_COMPILED(EarlyReturn, for (int i = 0; i < n; i++) { if (i > m) return; S(i); } S(-1);)
RUNS_AS_COMPILED(LoopOfGotos, int i = m; top: if (i >= n) goto done; S(i); i += 2; goto top; done: S(100 + i);)
RUNS_AS_COMPILED(DoRunsOnce, int i = 0; do { int j = i; do S(100 * i + j); while (++j < m); } while (++i < n);)
RUNS_AS_COMPILED(TwoLatches,
  int i = 0; while (i < n) { if (i % 2) { S(-i); i++; continue; } S(i); i++; } S(100 + i);)
RUNS_AS_COMPILED(SwitchPicksABound,
  for (int i = -2; i < n; i++) {
    int k = 0;
    switch (i % 3) { case 0: k = m; break; case -1: case 1: k = 2; break; default: continue; }
    for (int j = 0; j < k; j++) S(100 * i + j);
  })
RUNS_AS_COMPILED(IfClampsABound,
  for (int i = 0; i < n; i += 4) { int end = i + 4; if (end > m) end = m; for (int j = i; j < end; j++) S(j); })
RUNS_AS_COMPILED(CounterInASubscript, int k = m; for (int i = 0; i < n; i += 2) for (int j = 0; j < 3; j++) S(k++); S(k);)
RUNS_AS_COMPILED(ValueOfTheLastIteration, int last = m; for (int i = 0; i < n; i++) { S(last); last = 2 * i; })
RUNS_AS_COMPILED(SecondLoopGoesOn, int i = 0; for (; i + 3 < n; i += 4) S(i); for (; i < n; i++) S(100 + i);)
RUNS_AS_COMPILED(StepInTheCondition, int k = n; while (k-- > m) S(k); S(100 + k);)
RUNS_AS_COMPILED(NarrowIteratorWraps, for (unsigned char k = 250; k != 4; k += 5) S(k);)
RUNS_AS_COMPILED(NarrowSubscriptWraps, for (int i = 0; i < n; i++) S((signed char)(i * 50));)
RUNS_AS_COMPILED(UnsignedRangeCheck, for (int i = 0; i < n; i++) if ((unsigned)(i - 2) < (unsigned)m) S(i);)
RUNS_AS_COMPILED(ZeroExtensionOfANegative, for (int i = 0; i < n; i++) S((long long)(unsigned)(i - 2));)
RUNS_AS_COMPILED(UnsignedCountdown, if (n >= 0) for (unsigned i = n; i-- > 0;) S(i);)
RUNS_AS_COMPILED(FlippedIndex, int now = 1; for (int i = 0; i < n; i++) { S(now); now = 1 - now; } S(now);)
RUNS_AS_COMPILED(ThreeValuesRotate,
  int a = m; int b = 5; int c = n; for (int i = n; i > 0; i -= 2) { S(a); int t = a; a = b; b = c; c = t; } S(b);)
RUNS_AS_COMPILED(Ring, for (int i = 0; i < n; i++) { S((i + 1) % n); S((i + n - 1) % n); })
// clang-format on

}  // namespace
}  // namespace polyplay
