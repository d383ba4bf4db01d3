// A short, seeded run of the step fuzzer's checks: on its seeds, on pairs of them, and on damaged copies.
#include <gtest/gtest.h>

#include <fstream>

#include "../../fuzz/steps.h"
#include "ask.h"
#include "damaged.h"

namespace polyplay {
namespace {

TEST(StepMutation, NoDamageBreaksAPromise) {
  std::vector<std::string> scripts;
  std::ifstream file(POLYPLAY_ROOT "/tests/fuzz/seeds/scripts.txt");
  for (std::string line; std::getline(file, line);) scripts.push_back(line);
  ASSERT_FALSE(scripts.empty());
  std::mt19937 random(7);
  const auto any = [&] { return scripts[random() % scripts.size()]; };
  for (const std::string& script : scripts) {
    EXPECT_TRUE(fuzz::apply_anything(script)) << script;
    for (int k = 0; k < 50; ++k) {
      const std::string other = any();
      const std::string text =
          k < 2 ? std::string(script).append("\n").append(other) : damaged(script, other, random);
      ASSERT_NO_THROW(fuzz::apply_anything(text)) << text;
    }
  }
}

TEST(StepMutation, ANumberAnywhereInATreeIsSafe) {
  const std::string tree =
      R"({ domain: "{ S[i] : 0 <= i < 4 }", child: { mark: m1, child: { schedule: "[{ S[i] -> [i] }]", )"
      R"("permutable": 1, coincident: [ 1 ], options: "{ }" } } })";
  EXPECT_EQ(ask("codegen", {{"source", tree}, {"from", "isl"}})["status"], 0);
  for (size_t at = 0; at < tree.size(); ++at) {
    for (const char* number : {" 7", ", 7: "}) {
      const std::string text = std::string(tree).insert(at, number);
      EXPECT_EQ(ask("codegen", {{"source", text}, {"from", "isl"}}).dump().find("internal-error"),
                std::string::npos)
          << text;
      EXPECT_FALSE(fuzz::apply_anything("schedule '" + text + "'")) << text;
    }
  }
}

}  // namespace
}  // namespace polyplay
