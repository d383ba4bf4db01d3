// Scalar expansion, for the steps that need it besides `expand`.
#pragma once

#include "transform/draft.h"

namespace polyplay::transform::steps {

/// Puts the scalar in a buffer, at `cell`: instance -> cell. If it is in one, each cell gets a further index,
/// which comes last unless it `is_outer`.
void add_expansion(Draft& draft, int array, const isl::union_map& cell, bool is_outer = false);

}  // namespace polyplay::transform::steps
