// A stage whose time is up fails, whatever it makes of that, and the next one works.
#include "support/deadline.h"

#include <gtest/gtest.h>

#include "support/stage.h"

namespace polyplay {
namespace {

bool use_isl() { return isl::set(isl_context(), "{ [i] : 0 <= i < 0 }").is_empty(); }

template <class Stage>
std::string failure_of(const Stage& stage) {
  try {
    within_budget("Testing", stage);
    return "";
  } catch (const Error& error) {
    EXPECT_EQ(error.failure, Failure::kLimit);
    return error.diagnostic.code;
  }
}

TEST(Deadline, EndsAStage) {
  EXPECT_EQ(failure_of([] {
              deadline::spend(deadline::kSeconds + 1);
              use_isl();
              ADD_FAILURE() << "isl carried on";
            }),
            "time-limit");
  EXPECT_TRUE(within_budget("Testing", use_isl));
}

TEST(Deadline, DropsTheResultOfAStageThatGaveUpOnAnAttempt) {
  EXPECT_EQ(failure_of([] {
              try {
                const WorkBudget attempt(1'000'000);
                deadline::spend(deadline::kSeconds + 1);
                return use_isl();
              } catch (const isl::exception&) {
                return false;
              }
            }),
            "time-limit");
}

TEST(Deadline, CanBeRaised) {
  deadline::set_limit(2 * deadline::kSeconds);
  EXPECT_EQ(failure_of([] { deadline::spend(deadline::kSeconds + 1); }), "");
  deadline::set_limit(deadline::kSeconds);
}

TEST(Deadline, StartsAgainWithEachAttempt) {
  EXPECT_EQ(failure_of([] {
              for (int k = 0; k < 3; ++k) {
                const WorkBudget attempt(1'000'000);
                deadline::spend(deadline::kSeconds - 1);
                use_isl();
              }
            }),
            "");
}

}  // namespace
}  // namespace polyplay
