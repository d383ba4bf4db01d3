// Merges a rectangular nest of loops into one loop over the product of their trip counts.
//
//     for (i = 2; i < n; i += 3)           ni = max(0, n / 3), nj = max(0, m - 1);
//       for (j = 1; j < m; j++)      ->    for (c = 0; c < ni * nj; c++)
//         S(i, j);                           S(2 + 3 * (c / nj), 1 + c % nj);
//
// The order stays the same. Each count is clamped at zero, or two empty loops would give a positive product.
#pragma once

#include "codegen/ir/code.h"

namespace polyplay::codegen {

/// Merges the loops that `root` asks to have coalesced.
void coalesce_loops(const Node& root, Nest& nest);

}  // namespace polyplay::codegen
