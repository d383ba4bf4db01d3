// Nests that sum over some loops and reuse their data along others: products, convolutions, distances, the
// updates of a factorisation. Operators and types play no part. In
//
//     for (i) for (j) for (k) C[i][j] += A[i][k] * B[k][j];
//
// k is the *sum*. The *lanes* run along j, so each sum keeps its order. The *rows* of a block of registers
// lie along i, which leaves B where it is, so all rows share each vector of B. As in Low et al., "Analytical
// Modeling Is Enough for High-Performance BLIS" (2016), the sizes follow from the registers and the caches:
//
//     for tj, tk          a block of B, packed in panels, stays in the second cache
//       for i += 6        six rows of A stay in the first
//         for j += 8      six rows of two vectors of C stay in registers
//           for k
#pragma once

#include "transform/auto/costs.h"

namespace polyplay::transform {

struct Contraction {
  std::vector<AccessStrides> body;  ///< The statements in the innermost loop.
  std::vector<int> sums;            ///< Outermost first.
  int lanes = 0;
  int rows = -1;   ///< Absent if no loop shares the vectors.
  int reuse = -1;  ///< The outermost loop that does, which may lie round the nest.
  /// The outermost of the sums, the lanes, the rows and the loops just round those that share.
  int first = 0;
  bool needs_interchange = false;  ///< A sum lies round the lanes or the rows.
};

/// One for each innermost loop that does most of the work under `top`. Empty unless all of those are
/// contractions.
std::vector<Contraction> find_contractions(Draft& draft, int top);

/// Distributes the loops inside `top` that only statements beside the sums make serial, as a running maximum
/// does, if that reveals contractions. Returns whether it did.
bool reveal_contractions(Editor& editor, int top);

/// Expands the scalars that the sum's loop computes for the body, as `a = alpha * A[i][k]`, if its nest can
/// then be distributed.
void expand_operands(Editor& editor, const Contraction& contraction);

/// Whether its sums can be moved inside its rows and its lanes, with no distribution.
bool can_move_sums(Draft& draft, const Contraction& contraction);

/// Whether its rows and its lanes can be permuted, with no distribution.
bool is_nested_perfectly(Draft& draft, const Contraction& contraction);

/// For one contraction, or for several that have the same rows. False, with no step taken and a remark, if
/// the blocks would be illegal.
bool block_contractions(Editor& editor, std::vector<Contraction> contractions);

}  // namespace polyplay::transform
