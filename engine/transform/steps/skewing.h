// Adds to a loop's value, for `skew`, `shift` and `wavefront`.
#pragma once

#include "transform/call.h"
#include "transform/steps/step.h"

namespace polyplay::transform::steps {

inline constexpr Option kOnlyOption{"only", Argument::kStatement, "the statements to move, if not all",
                                    Option::kList};

/// Adds `amount` to the loop's value, for the statements of `only=` or else for all.
void add_to(const Call& call, int id, const std::function<isl::pw_aff(const Leaf&)>& amount);

/// Adds `factor` times the value of `by` to the value of `id`.
void add_multiple(const Call& call, int id, int by, long long factor);

}  // namespace polyplay::transform::steps
