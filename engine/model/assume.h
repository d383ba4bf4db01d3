// Conditions that the user vouches for, such as `n % 4 == 0 && m >= n`.
#pragma once

#include <string>

#include "support/isl.h"

namespace polyplay {

/// The parameter values for which a condition in C's syntax holds, with C's rounding. The set's
/// parameters are the names that it mentions. Throws Error(Failure::kUsage) unless it is quasi-affine.
isl::set parse_assumption(const std::string& condition);

}  // namespace polyplay
