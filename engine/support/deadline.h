// The time limit on isl's work. isl counts operations, but one on large numbers or a wide matrix can take a
// hundred times as long as usual, so a host that has a clock also reports the time that isl spends.
//
// Time runs from the start or end of the latest WorkBudget. Once it is up, every isl call fails until the
// outermost budget ends, and the stage's result must be dropped even if it has one: what succeeds is then the
// same on every machine.
#pragma once

namespace polyplay::deadline {

inline constexpr int kSeconds = 8;

/// The limit in force: kSeconds, unless a request has set another.
int limit();
void set_limit(int seconds);

/// For the host, which may call it from inside isl.
void spend(double seconds);
bool has_passed();

/// For WorkBudget.
void enter_budget();
void leave_budget();

}  // namespace polyplay::deadline
