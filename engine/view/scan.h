// Lists the integer points of a set without parameters.
//
// isl's own scan solves a linear program at each point. This one projects each convex piece once, onto
// each prefix of its dimensions, and then runs plain nested loops between the resulting bounds (Ancourt
// and Irigoin, "Scanning polyhedra with DO loops", 1991).
#pragma once

#include <optional>
#include <vector>

#include "support/isl.h"
#include "support/points.h"

namespace polyplay {

/// The points in lexicographic order. Absent if there are more than `limit`, or too sparse to find.
std::optional<std::vector<Point>> points_of(const isl::set& set, size_t limit);

/// How many points there are. Absent if that is infinite, or too much work to find.
std::optional<long long> count_points(const isl::set& set);

}  // namespace polyplay
