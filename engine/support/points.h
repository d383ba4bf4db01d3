// Single points of sets: the examples that messages give.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/isl.h"

namespace polyplay {

using Point = std::vector<long long>;
using ParameterValues = std::vector<std::pair<std::string, long long>>;

/// The parameter values nearest to zero, non-negative if possible, for which `set` is not empty.
ParameterValues smallest_parameters(const isl::set& set);

/// Orders values as smallest_parameters does: how many are negative, then the sum of their magnitudes.
std::pair<int, double> magnitude_of(const ParameterValues& values);

/// `set` at these parameter values, with no parameters left. Values that it has no use for are ignored.
isl::set at_parameters(const isl::set& set, const ParameterValues& values);
isl::map at_parameters(const isl::map& map, const ParameterValues& values);

/// The lexicographically first point of a non-empty set without parameters. If it has no first, the
/// point nearest to the origin.
Point first_point(const isl::set& set);

/// The part of `set` at `point`.
isl::set only_point(const isl::set& set, const Point& point);

/// `S(2,0)`.
std::string instance_text(const std::string& name, const Point& point);
/// `A[1][1]`.
std::string element_text(const std::string& name, const Point& point);

}  // namespace polyplay
