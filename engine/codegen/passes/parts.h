// Runs a parallel loop as a fixed number of parts, each with its own copy of what the loop reduces into, and
// merges the copies afterwards in the order of the iterations.
//
//     #pragma omp parallel for                    #pragma omp parallel for
//     for (i = 0; i < n; i++)                     for (part = 0; part < 16; part++) {
//       for (j = 0; j < m; j++)          ->         Y_part = Y_parts + part * m, all 0;
//         Y[j] += A[i][j];                          for (i in that part) for (j…) Y_part[j] += A[i][j];
//                                                 }
//                                                 for (part…) for (j…) Y[j] += Y_parts[part * m + j];
//
// OpenMP's array sections would put each copy on a thread's stack, which a large array overflows, and its
// clauses merge in any order, which loses the first of equal maxima. The result here does not depend on the
// number of threads.
#pragma once

#include "codegen/analysis/reduction_clauses.h"

namespace polyplay::codegen {

/// `loop` has its mapping. Appends to `allocations` the storage for the copies of arrays.
void run_in_parts(const Frame& frame, const Directive& directive, Code& loop, Nest& nest,
                  std::vector<Code>& allocations);

}  // namespace polyplay::codegen
