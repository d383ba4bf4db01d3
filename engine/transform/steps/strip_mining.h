// Strip-mining, which `tile`, `unroll factor=`, `jam` and `vectorize width=` are made of.
//
// Strip-mining a loop with value v by an extent e puts a loop over floor(v / e) above it. That alone keeps
// the order. Tiling lifts such loops above a whole band, and jamming pushes the old loop to the bottom.
#pragma once

#include "transform/call.h"

namespace polyplay::transform::steps {

/// How far the loop's value moves in `size` iterations.
long long extent_of(const Loop& loop, long long size);

/// Turns the loop into one over groups of `factor` iterations, and returns a loop over one group, for the
/// caller to place. The outer loop keeps the name, and its value is each group's first, so that it prints as
/// `i += 4`.
Loop strip_mine(const Call& call, const Place& place, long long factor, const std::string& prefix);

/// The same, with the loop over one group unrolled.
Loop strip_mine_unrolled(const Call& call, const Place& place, long long factor,
                         const std::optional<isl::union_set>& where);

/// Puts a copy of `group`, which has `factor` iterations, round each run of statements at or below `node`.
/// Those iterations are then alive together, so a private variable that passes from one run to another gets a
/// copy for each.
void sink(Draft& draft, Node& node, const Loop& group, long long factor);

}  // namespace polyplay::transform::steps
