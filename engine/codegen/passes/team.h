// Completes the code for a region that is one `omp for` loop, which every thread of the author's team runs.
//
// What lies outside the shared loops, such as a peeled iteration, must run once. It goes to the master
// thread, which so keeps its own temporaries from one such piece to the next. The code ends in a barrier, as
// the author's loop did.
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

/// Does nothing for another kind of region. The loops must have their mappings.
void share_with_team(const Frame& frame, Nest& nest);

}  // namespace polyplay::codegen
