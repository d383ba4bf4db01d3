// Gives each instance its statement's trees, and says what its variables are in terms of the loops.
//
//     S0(t + 1, j)     ->     S0(t + 1, j): A[i][j] = 0;  where i = t + 1, j = j
//
// A loop whose variable is just one of the source's learns that variable's type.
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

void instantiate_statements(const Frame& frame, Nest& nest);

}  // namespace polyplay::codegen
