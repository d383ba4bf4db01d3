// Without OpenMP, tells the C compiler of the vector loops whose iterations it would not find independent.
// Compilers test that at run time for a loop of one statement, but give up on the many accesses of jammed
// copies.
#pragma once

#include "codegen/analysis/elements.h"

namespace polyplay::codegen {

void add_hints(const Frame& frame, const std::vector<BufferLayout>& cells, Elements& elements, Nest& nest);

}  // namespace polyplay::codegen
