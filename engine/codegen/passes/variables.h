// Declares the region's own variables before the loops. After them, assigns the variables that the loops did
// not keep up to date and that later code reads, such as `i = n`.
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

void declare_variables(const Frame& frame, Nest& nest);

}  // namespace polyplay::codegen
