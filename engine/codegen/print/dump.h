// The loop IR as text, after any pass. A variable that a pass has made is marked `%`, and a term that has no
// C type yet is printed as if nothing could overflow.
//
//     for %ti = 0 to n - 1 step 32 [threads]
//       for %i = %ti to min(n - 1, %ti + 31)
//         S0(%i): A[i] = 0;  where i = %i
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

std::string dump(const Frame& frame, const Nest& nest);

}  // namespace polyplay::codegen
