// The time limit on one request. isl counts operations, but one on large numbers or a wide matrix can take a
// hundred times as long as usual, so a host that has a clock also reports the time that passes.
//
// Once the time is up, every isl call inside a WorkBudget fails, and the stage's result must be dropped even
// if it has one: what succeeds is then the same on every machine.
#pragma once

#include <optional>

#include "support/isl.h"

namespace polyplay::deadline {

/// The default limits: for an input with one region, and for one with more.
inline constexpr int kSeconds = 8;
inline constexpr int kFileSeconds = 45;

/// Starts the clock afresh, with this limit or else with kSeconds.
void start(std::optional<int> seconds);
/// Raises a default limit to kFileSeconds.
void allow_for_file();
int limit();
double spent();

/// For the host, which may call it from inside isl or an allocation.
void spend(double seconds);
/// The seconds spent past the limit; negative before it.
double overrun();
inline bool has_passed() { return overrun() > 0; }

/// For WorkBudget.
void enter_budget();
void leave_budget();

/// The budget of one attempt in a search. Its time counts like any other. The search itself is bounded by its
/// count of attempts, so that a slow machine finds what a fast one does, or fails.
using Attempt = WorkBudget;

}  // namespace polyplay::deadline
