// Maps the loops that steps marked `parallel` or `vectorize` to OpenMP's threads and lanes, with the private
// copies and the reductions that they need.
//
// Only the outermost parallel loop forks, with those that it can collapse. The code means the same with
// -fopenmp, with -fopenmp-simd and with neither.
#pragma once

#include "codegen/analysis/cells.h"

namespace polyplay::codegen {

/// Returns a warning for each marked loop that gets no directive, with the reason.
std::vector<Diagnostic> map_to_threads(const Frame& frame, const std::vector<BufferLayout>& cells,
                                       Nest& nest);

}  // namespace polyplay::codegen
