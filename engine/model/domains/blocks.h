// Finds the loops over blocks of a run-time size. Such a loop first gets a count c as its dimension, like any
// loop with a run-time step, and then what is inside it is not affine:
//
//     for (ib = 0; ib < n; ib += bs)
//       for (i = ib; i < min(ib + bs, n); i++)        bs·c + i_count < n
//
// The remedy is to make `ib` itself the dimension, as Stride describes.
#pragma once

#include "model/domains/affinity.h"

namespace polyplay::model {

/// Asks for that remedy where a test is not affine for want of it, and takes it back where it has not helped.
Refinements find_loops_over_blocks(const Affinity& affinity);

/// Asks for it where the address of a store is not affine for want of it, although all tests are.
Refinements find_loops_over_whole_blocks(const Trace& trace, Term address);

}  // namespace polyplay::model
