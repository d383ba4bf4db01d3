// Writes out the loops that are unrolled into many copies.
//
// isl's generator builds each copy's code anew, in that copy's own context. That makes the best code for a
// few copies, and takes many seconds for hundreds. So it scans such loops as they are, and this pass repeats
// their bodies, each under a test unless the loop is known to get that far.
#pragma once

#include "codegen/ir/known.h"

namespace polyplay::codegen {

/// Leaves the loops in `coalesced`, which must stay loops.
void unroll_loops(const Known& known, const std::map<int, const Loop*>& coalesced, Nest& nest);

}  // namespace polyplay::codegen
