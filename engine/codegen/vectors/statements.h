// Rewrites the statements of a vector loop as operations on vectors, with C's conversions spelled out.
//
//     y[j] = x[j] > 0 ? a * x[j] : 0;     mask = *(f32x4 *)&x[j] > 0;
//                                         *(f32x4 *)&y[j] = blend(mask, a * *(f32x4 *)&x[j], 0);
//
// Both arms of a test run, each under a mask. In a lane that is off, nothing is loaded that the statement has
// not loaded for sure, nothing is stored, divided or called, and signed arithmetic cannot overflow.
#pragma once

#include "codegen/vectors/vector_loop.h"

namespace polyplay::codegen {

/// A block, to stand in the vector loop's place.
Code write_with_vectors(VectorContext& context, Code vector_loop, const std::vector<HeldVector>& held);

}  // namespace polyplay::codegen
