// Where a buffer keeps each value: without gaps, and for `pack` in the order in which the loops use them.
//
//     for (jr = tj; jr < tj + 64; jr += 8)
//       for (k = tk; k < tk + 256; k++)           B[k][j]  ->  [(jr - tj) / 8, k - tk, j - jr]
//         for (j = jr; j < jr + 8; j++)
//
// A *slot* is an iteration of the buffer's loop, followed by an element.
#pragma once

#include "transform/values.h"

namespace polyplay::transform::steps {

/// One access of one leaf.
struct SlotUse {
  const Leaf* leaf = nullptr;
  LoopPath inner;  ///< The affine loops between the buffer's loop and the leaf.
  isl::map instance_to_slot;
};

/// Slot -> cell, one to one in each iteration. The use with the most loops around it decides the order.
isl::multi_aff lay_out_by_use(const std::vector<SlotUse>& uses, size_t iteration_size);

/// Numbers the points one to one, each coordinate in steps of 1 from its first value. So the blocks
/// { [p, i] : p mod 8 = 0 and p <= i < p + 8 } become [p / 8, i - p].
isl::multi_aff without_gaps(const isl::set& points);

}  // namespace polyplay::transform::steps
