// Turns the loops that `vectorize … width=` made into operations on explicit vectors. The folder `vectors`
// has the stages: versions.h gives the loops constant trip counts, accumulators.h keeps sums in variables,
// and statements.h rewrites the arithmetic.
#pragma once

#include "codegen/analysis/cells.h"

namespace polyplay::codegen {

/// Adds to the frame's macro facts what the vectors rest on. Returns why some loops get none.
std::vector<Diagnostic> lower_to_vectors(Frame& frame, const std::vector<BufferLayout>& cells, Nest& nest);

}  // namespace polyplay::codegen
