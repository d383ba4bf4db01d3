// Makes an imperfect nest perfect, for the steps that move one loop past another.
#pragma once

#include "transform/call.h"

namespace polyplay::transform {

/// Leaves each loop from `outer` down to `inner` with one child, the next. What lay between them is
/// distributed into loops of its own if that is legal, and else sunk into the first or last iteration of
/// the inner loops, which keeps the order.
void make_perfect(const Call& call, int outer, int inner);

}  // namespace polyplay::transform
