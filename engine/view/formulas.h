// Quasi-affine functions and sets as a person writes them, and what can be read off their form.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/isl.h"

namespace polyplay {

isl::val coefficient_of(const isl::aff& function, isl_dim_type type, int position);

/// `i - 1` or `⌊(i + j)/4⌋`, where `names` are those of the function's arguments.
std::string formula_text(const isl::aff& function, const std::vector<std::string>& names);

/// The formulas of a function on `domain`, one for each piece that it needs there.
std::vector<isl::aff> pieces_on(const isl::pw_aff& function, const isl::set& domain);

/// The formula of each coordinate of a map's image. Absent unless the map is a function in one piece.
std::optional<std::vector<std::string>> image_formulas(const isl::map& map,
                                                       const std::vector<std::string>& names);

/// A set that isl has printed, without its parameter list and braces: `n >= 1`, `[i] : 0 <= i < n`, `always`
/// or `never`.
std::string brief(const std::string& printed_set);

/// The dimension of the least affine space that holds a non-empty set without parameters.
int dimension_of(const isl::set& set);

/// How many independent directions the functions grow along, if their divisions are taken as exact:
/// 1 for `⌊i/3⌋` and `⌊i/6⌋`, and 2 for `⌊i/3⌋` and `⌊(i + j)/3⌋`. They have one domain space.
int directions_of(const std::vector<isl::aff>& functions);

}  // namespace polyplay
