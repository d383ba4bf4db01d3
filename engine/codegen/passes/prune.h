// Takes out what is not needed: the tests and the operands of min and max that the ranges of the variables
// decide, and the declarations and private copies that nothing uses.
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

void prune(const Frame& frame, Nest& nest);

}  // namespace polyplay::codegen
