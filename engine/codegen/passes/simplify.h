// Rewrites tests and bounds as a person would write them, given what is known where they stand.
//
// isl derives each from its set alone. Where `i` is even, it may write `i + n % 2 < n - 1` for `i < n - 1`.
// Each rewrite here is a guess, taken only if isl shows it to be the same for all values that can reach it.
#pragma once

#include "codegen/ir/known.h"

namespace polyplay::codegen {

void simplify_conditions(std::vector<Code>& list, const Known& known);

}  // namespace polyplay::codegen
