// Makes loops over blocks of a run-time size skip the instances that do not run (see Stride in model/scop.h).
// isl has scanned every value of such an iterator. A loop that moves it alike for all instances inside takes
// the block's size as its step, and any other instance gets a test:
//
//     for ib = 0 to n - 1            for ib = 0 to n - 1 step bs
//       S0(ib, i)              ->      S0(ib, i)
#pragma once

#include "codegen/frame.h"
#include "codegen/ir/code.h"

namespace polyplay::codegen {

void step_over_blocks(const Frame& frame, Nest& nest);

}  // namespace polyplay::codegen
