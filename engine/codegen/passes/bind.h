// Puts what each instance has for its variables into its trees.
//
//     S0: A[i] = B[i - 1];  where i = t + 1          ->          A[t + 1] = B[t];
//
// Where the text cannot be changed, as in a macro's body, or the value is long and used twice, the variable
// is declared before the statement instead. One that is kept elsewhere is then copied in, and out again.
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

void bind_variables(const Frame& frame, Nest& nest);

}  // namespace polyplay::codegen
