// The loops around one leaf of a schedule, as a map and as formulas.
#pragma once

#include <string>
#include <vector>

#include "model/scop.h"

namespace polyplay {

/// { instance -> [value of each of the `depth` outermost loops] }. None of them has a run-time size.
isl::map loop_values(const PlacedLeaf& placed, size_t depth);

std::vector<std::string> iterator_names(const Statement& statement);

/// The loop's value on the leaf, one formula for each piece. With `as_shown`, that of its variable, which is
/// the negation for a loop that counts down.
std::vector<std::string> loop_formulas(const Scop& scop, const Loop& loop, const Leaf& leaf, bool as_shown);

/// `S[i, j] -> [0, ⌊i/4⌋, 0, i, 0, j, 0]`, padded to `depth` loops. Empty if a loop's value has several
/// pieces.
std::string time_formula(const Scop& scop, const PlacedLeaf& placed, size_t depth);

}  // namespace polyplay
