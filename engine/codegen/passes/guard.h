// Puts the new code under the test that makes it right, with the original as the alternative:
//
//     pointers to the buffers
//     #if the macros that chose the text have their values
//       the parameters
//       if (conditions && each buffer could be allocated) { new code } else
//     #endif
//       { original code }
//     the buffers are freed
//
// For bare code it only declares the parameters, and takes the conditions as known.
#pragma once

#include "codegen/analysis/conditions.h"

namespace polyplay::codegen {

void add_guard(const Frame& frame, const Conditions& conditions, const Limit& limit, Nest& nest);

}  // namespace polyplay::codegen
