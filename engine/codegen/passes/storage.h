// Moves the accesses that the schedule gives to buffers into them, and declares, fills and writes back each.
//
//     for tj                                allocate B_packed[8]
//       copy in B                           for tj
//       for j                        ->       for c
//         S0: A[j] += B[2 * j];                 B_packed[c] = B[2 * tj + 2 * c];
//                                             for j
//                                               S0: A[j] += B_packed[j - tj];
//
// A buffer that lasts for an iteration is declared inside the marked loops around it, which gives each thread
// or lane its own. heap.h then takes the large ones out of the loops.
#pragma once

#include "codegen/analysis/cells.h"

namespace polyplay::codegen {

/// Afterwards the nest is one block that holds the loops, with the declarations before it.
void lower_storage(Frame& frame, const std::vector<BufferLayout>& cells, Nest& nest);

}  // namespace polyplay::codegen
