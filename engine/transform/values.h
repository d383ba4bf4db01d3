// The geometry of loops: which values they take, and new values made of old ones.
//
// A *path* is a list of loops around the same leaves, outermost first. Its *points* are the tuples of
// their values. A run-time tile loop has no affine value, so its coordinate is any origin t that puts the
// instance in a tile, t <= value < t + size·extent, with the size as a parameter.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "transform/draft.h"

namespace polyplay::transform {

using LoopPath = std::vector<const Loop*>;

/// The loop's value on a leaf. Where one expression gives it, that holds beyond the leaf's instances too.
isl::pw_aff formula_of(const Loop& loop, const Leaf& leaf);

/// A value for a loop around `leaves`, given leaf by leaf.
isl::union_pw_aff value_from(const std::vector<const Leaf*>& leaves,
                             const std::function<isl::pw_aff(const Leaf&)>& on_leaf);

isl::pw_aff constant_on(const isl::space& set_space, long long value);
isl::pw_aff parameter_on(const isl::space& set_space, const std::string& name);
isl::pw_aff coordinate_of(const isl::space& set_space, size_t position);

isl::union_pw_aff scaled(const isl::union_pw_aff& value, long long factor);
isl::union_pw_aff floor_of(const isl::union_pw_aff& value, long long divisor);

/// Instance -> point of the path, not limited to the leaf's instances.
isl::map to_points(const LoopPath& path, const Leaf& leaf);
/// The points at which an instance of `leaves` runs.
isl::set points_of(const LoopPath& path, const std::vector<const Leaf*>& leaves);
/// Only the first `count` coordinates.
isl::set first_coordinates(const isl::set& points, size_t count);
/// Followed by free coordinates, up to `count`.
isl::set padded(const isl::set& points, size_t count);
/// All coordinates but the last -> the last.
isl::map last_by_others(const isl::set& points);

/// The path without its run-time tile loops.
LoopPath affine_part(LoopPath path);

/// One loop's values, as functions of the points of a path around it.
struct Span {
  isl::pw_aff first;
  isl::pw_aff last;
  long long stride = 1;
};

/// `around` is affine. Absent if the loop has no first or no last iteration.
std::optional<Span> span_of(const LoopPath& around, const Loop& loop, const std::vector<const Leaf*>& leaves);

/// A function of an affine path's points, as a function of the leaf's instances.
isl::pw_aff on_instances(const isl::pw_aff& function, const LoopPath& path, const Leaf& leaf);

/// `function`, as simple as it can be on `domain`, and as one expression everywhere if one suffices.
isl::pw_aff simplified(const isl::pw_aff& function, const isl::set& domain);

}  // namespace polyplay::transform
