// The time limit on one request. isl counts operations, but one on large numbers or a wide matrix can take a
// hundred times as long as usual, so a host that has a clock also reports the time that passes.
//
// Once the time is up, every isl call inside a WorkBudget fails, and the stage's result must be dropped even
// if it has one: what succeeds is then the same on every machine.
#pragma once

#include "support/isl.h"

namespace polyplay::deadline {

inline constexpr int kSeconds = 8;

/// Starts the clock afresh.
void start(int seconds);
int limit();

/// For the host, which may call it from inside isl or an allocation.
void spend(double seconds);
/// The seconds spent past the limit; negative before it.
double overrun();
inline bool has_passed() { return overrun() > 0; }

/// For WorkBudget.
void enter_budget();
void leave_budget();

/// The budget of one run of a stage. A stage that runs many times, once for each region or group of nests,
/// counts with its longest run, so that a long file of easy loops is not refused.
class StageRun {
 public:
  StageRun(const char* stage, unsigned long operations);
  ~StageRun();
  StageRun(const StageRun&) = delete;
  StageRun& operator=(const StageRun&) = delete;

 private:
  WorkBudget budget_;
  const char* stage_;
  double spent_before_;
};

/// The budget of one attempt in a search. If it ends in time, its time is given back: a search is bounded by
/// its count of attempts, so that a slow machine finds what a fast one does.
class Attempt {
 public:
  explicit Attempt(unsigned long operations);
  ~Attempt();
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;

 private:
  WorkBudget budget_;
  double spent_before_;
};

}  // namespace polyplay::deadline
