// Takes a predicate out of each loop in which all instances repeat it with the same operands:
//
//     for j = 0 to m - 1                     if (m >= 1 && mask[i] > 0)
//       if (mask[i] > 0) A[i][j] *= 2   ->     for j = 0 to m - 1
//                                                A[i][j] *= 2
//
// No statement changes what its own predicate reads, so the value is the same all through such a loop.
#pragma once

#include "codegen/frame.h"
#include "codegen/ir/code.h"

namespace polyplay::codegen {

void unswitch_predicates(const Frame& frame, Nest& nest);

}  // namespace polyplay::codegen
