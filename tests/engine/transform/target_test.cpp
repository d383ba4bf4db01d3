// What `auto` chooses for each target.
#include "replay.h"

namespace polyplay {
namespace {

std::string script_for(std::string_view name) {
  const Analysed analysed(
      "void f(int n, double A[n][n], double B[n][n], double C[n][n]) {"
      " for (int i = 0; i < n; i++) for (int k = 0; k < n; k++) for (int j = 0; j < n; j++)"
      " C[i][j] += A[i][k] * B[k][j]; }");
  const Subject subject{analysed.scop,
                        analysed.dependences,
                        analysed.program->names,
                        nullptr,
                        nullptr,
                        std::ranges::find(kTargets, name, &Target::name)};
  return apply_script(subject, parse_script("auto")).explicit_script;
}

TEST(Target, GivesTheSizesOfTilesAndOfRegisterBlocks) {
  const std::string usual = script_for("avx2");
  EXPECT_NE(usual.find("size=32,512"), std::string::npos) << usual;
  EXPECT_NE(usual.find("width=8"), std::string::npos) << usual;
  // It has four times the second cache, and twice the registers of twice the width.
  const std::string larger = script_for("avx512");
  EXPECT_NE(larger.find("size=128,512"), std::string::npos) << larger;
  EXPECT_NE(larger.find("width=32"), std::string::npos) << larger;
}

}  // namespace
}  // namespace polyplay
