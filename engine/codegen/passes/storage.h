// Moves the accesses that the schedule gives to buffers into them, and allocates, fills and writes back each.
//
//     for i                               allocate x_cells[n]
//       S0: x = A[i];                     for i
//     for i                      ->         S0: x = A[i];  where x is x_cells[i]
//       S1: B[i] = x;                     for i
//                                           S1: B[i] = x;  where x is x_cells[i]
//                                         if (n > 0) x = x_cells[n - 1]
#pragma once

#include "codegen/analysis/cells.h"

namespace polyplay::codegen {

/// Afterwards the nest is one block that holds the loops, with the allocations before it and the stores
/// after.
void lower_storage(const Frame& frame, const std::vector<Cells>& cells, Nest& nest);

}  // namespace polyplay::codegen
