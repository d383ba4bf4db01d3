// Gives loops of lanes constant trip counts, which vectors need.
//
// A loop of W lanes may have fewer at the edge of its domain. So the code is repeated: for W lanes, for each
// smaller power of two, and for what is left. With W = 16 and vectors of 8,
//
//     for k                                 if (n - j >= 16)  for k { 8 lanes; 8 lanes }
//       for v = j to min(n - 1, j + 15)     else { if (rest >= 8) for k { 8 lanes }
//                                                  if (rest % 8 >= 4) for k { 4 lanes }
//                                                  for k for v { the last ones } }
//
// The tests stand as far out as the bounds and the dependences allow, so that each version can keep its sums
// in registers.
#pragma once

#include "codegen/vectors/vector_loop.h"

namespace polyplay::codegen {

/// Puts vector loops in place of the loops that `width=` made. Returns why some stay as they are.
std::vector<Diagnostic> make_versions(VectorContext& context, std::vector<Code>& code);

}  // namespace polyplay::codegen
