// Once a request's time is up its stage fails, whatever it makes of that, and the next request works.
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

class Deadline : public testing::Test {
  void SetUp() override { deadline::start(deadline::kSeconds); }
  void TearDown() override { deadline::start(deadline::kSeconds); }
};

TEST_F(Deadline, EndsAStage) {
  EXPECT_EQ(failure_of([] {
              deadline::spend(deadline::kSeconds + 1);
              use_isl();
              ADD_FAILURE() << "isl carried on";
            }),
            "time-limit");
  deadline::start(deadline::kSeconds);
  EXPECT_TRUE(within_budget("Testing", use_isl));
}

TEST_F(Deadline, IsSharedByTheStages) {
  const auto stage = [] { deadline::spend(deadline::kSeconds - 1); };
  within_budget("Preparing", stage);
  EXPECT_EQ(failure_of(stage), "time-limit");
}

TEST_F(Deadline, CountsEveryRunOfAStage) {
  for (const double seconds : {3, 3}) EXPECT_EQ(failure_of([&] { deadline::spend(seconds); }), "");
  EXPECT_EQ(failure_of([] { deadline::spend(3); }), "time-limit");
}

TEST_F(Deadline, IsLongerForAFileUnlessItWasGiven) {
  deadline::allow_for_file();
  EXPECT_EQ(deadline::limit(), deadline::kSeconds);
  deadline::start(std::nullopt);
  EXPECT_EQ(deadline::limit(), deadline::kSeconds);
  deadline::allow_for_file();
  EXPECT_EQ(deadline::limit(), deadline::kFileSeconds);
}

TEST_F(Deadline, CountsTheTimeBetweenStages) {
  deadline::spend(deadline::kSeconds + 1);
  EXPECT_EQ(failure_of(use_isl), "time-limit");
}

TEST_F(Deadline, DropsTheResultOfAStageThatGaveUpOnAnAttempt) {
  EXPECT_EQ(failure_of([] {
              try {
                const deadline::Attempt attempt(1'000'000);
                deadline::spend(deadline::kSeconds + 1);
                return use_isl();
              } catch (const isl::exception&) {
                return false;
              }
            }),
            "time-limit");
}

TEST_F(Deadline, CanBeRaised) {
  deadline::start(2 * deadline::kSeconds);
  EXPECT_EQ(failure_of([] { deadline::spend(deadline::kSeconds + 1); }), "");
}

TEST_F(Deadline, CountsAttempts) {
  EXPECT_EQ(failure_of([] {
              for (int k = 0; k < 3; ++k) {
                const deadline::Attempt attempt(1'000'000);
                deadline::spend(deadline::kSeconds - 1);
                use_isl();
              }
            }),
            "time-limit");
}

}  // namespace
}  // namespace polyplay
