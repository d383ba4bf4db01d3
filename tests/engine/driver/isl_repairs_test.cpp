// Each of these fails with isl 0.27 as it is released.
#include "ask.h"
#include "support/isl.h"

namespace polyplay {
namespace {

TEST(IslRepairs, KeepAUnionThatCannotBeCoalesced) {
#ifdef __APPLE__
  GTEST_SKIP() << "The linker cannot wrap isl's functions.";
#endif
  // isl_set_coalesce and isl_map_coalesce both fail on the way to this code.
  const std::string source = R"(void kernel(int n, int m, double A[][48], double B[][48]) {
    for (unsigned long i = 0; i < n + 1; i += 3)
      for (long j = n; j > i; j--) {
        if (i - 3 < m && !((i + n) % 3 == 1)) continue;
        A[i][j] *= 2;
        if (j + i > 12) B[i][j + j] = A[i][j] + B[i][j];
      }
  })";
  const Json result = ask("codegen", {{"source", source}, {"steps", "peel j first=1; jam i factor=2"}});
  EXPECT_EQ(result["status"], 0) << result["diagnostics"];
}

TEST(IslRepairs, TellABoundWithADivisionFromAConstantOne) {
  // Unrepaired, isl answers [3, 2] for every n.
  const isl::map points(isl_context(),
                        "[n] -> { [i] -> [j, k] : 0 <= j <= n and 0 <= k <= j and j mod 3 = 0 and k mod 3 = "
                        "2 and i = 0 and (i + j + k - 1) mod 3 <= 1 and i + j >= 1 }");
  const isl::map last(isl_context(), "[n] -> { [0] -> [j, j - 1] : n >= 3 and j = 3 * floor(n / 3) }");
  EXPECT_TRUE(points.lexmax().is_equal(last));
}

}  // namespace
}  // namespace polyplay
