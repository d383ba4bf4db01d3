// The Scop's dump and its verifier.
#include "model/verify.h"

#include "model/dump.h"
#include "modelled.h"

namespace polyplay {
namespace {

constexpr const char* kShift =
    "void f(int n, double *A, double *B) { for (int i = 0; i < n; i++) A[i] = B[i + 1]; }";

TEST(Dump, ShowsEachPartOfTheModel) {
  EXPECT_EQ(dump(Modelled(kShift).scop()),
            "function f\n"
            "parameter int n\n"
            "array A[], 8 bytes each\n"
            "array B[], 8 bytes each\n"
            "apart [n] -> { A[i0] : 0 <= i0 < n } and [n] -> { B[i0] : 0 < i0 <= n }\n"
            "statement S0\n"
            "  domain [n] -> { S0[i] : 0 <= i < n }\n"
            "  read { S0[i] -> B[1 + i] }\n"
            "  write { S0[i] -> A[i] }\n"
            "schedule\n"
            "  loop i\n"
            "    S0\n");
}

TEST(Verify, RejectsEachKindOfDamage) {
  const Modelled modelled(kShift);
  EXPECT_NO_THROW(verify(modelled.scop()));
  const std::vector<void (*)(Scop&)> damages{
      [](Scop& scop) { scop.parameters.clear(); },
      [](Scop& scop) { scop.arrays[1].name = "A"; },
      [](Scop& scop) { scop.arrays[0].extents.emplace_back(); },
      [](Scop& scop) { scop.statements[0].accesses[0].array = 2; },
      [](Scop& scop) { std::ranges::reverse(scop.statements[0].accesses); },
      [](Scop& scop) { scop.statements[0].iterators[0].loop = 7; },
      [](Scop& scop) { scop.original.root.children.clear(); },
      [](Scop& scop) { scop.overlap_tests[0].first = 1; },
  };
  for (const auto damage : damages) {
    Scop scop = modelled.scop();
    damage(scop);
    EXPECT_THROW(verify(scop), std::logic_error);
  }
}

}  // namespace
}  // namespace polyplay
