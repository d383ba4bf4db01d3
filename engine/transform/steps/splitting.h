// Index-set splitting: `cut` and `peel` turn one loop into several that run its iterations in the same order.
#pragma once

#include "transform/call.h"

namespace polyplay::transform::steps {

/// The instances of a leaf that run before some moment of the loop.
using Boundary = std::function<isl::set(const Leaf&)>;

/// Replaces the loop by the pieces between its boundaries. Piece `main` keeps the loops' ids, and with
/// `others_aside` their bare names too. A piece that never runs is left out.
void split(const Call& call, const Place& place, const std::vector<Boundary>& boundaries, size_t main,
           bool others_aside);

}  // namespace polyplay::transform::steps
