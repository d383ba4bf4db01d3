// A convex piece of a set as rows of integers.
#pragma once

#include <vector>

#include "support/isl.h"

namespace polyplay {

/// The sum of each coefficient times its variable is = 0, or >= 0.
struct Constraint {
  bool equality = false;
  /// For the set's dimensions, its integer divisions and its parameters; then the constant.
  std::vector<long long> coefficients;
};

/// Equalities first. Throws Error(Failure::kLimit) for a coefficient past 64 bits.
std::vector<Constraint> constraints_of(const isl::basic_set& piece);

}  // namespace polyplay
