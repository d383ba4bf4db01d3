// Delinearisation: from flat offsets back to subscripts, by dividing polynomials.
//
// In (i·m + j)·p + k the iterators have the strides m·p, p and 1. The smallest that is not constant is the
// innermost size p, the others divided by it give the next size m, and dividing the offset by the sizes in
// turn leaves the subscripts [i][j][k] as remainders. After Grosser et al., "Optimistic delinearization of
// parametrically sized arrays" (ICS 2015).
#pragma once

#include "model/symbolic/terms.h"

namespace polyplay::model {

/// The sizes of all dimensions but the outermost, outer first.
std::vector<Term> infer_sizes(Terms& terms, const std::vector<Term>& offsets);

/// Strides that are separate variables may still be multiples of each other, as `width` is of `size` in
/// `t * width + h * size + i`. This is the guess that `whole` is a multiple of `part`.
struct Multiple {
  AtomId whole = kNone;
  Monomial part;
};

/// A guess that brings the strides closer to dividing each other, if there is one. Strides that are in
/// `row_lengths` are taken to be the smallest, and next those of inner loops.
std::optional<Multiple> guess_multiple(Terms& terms, const std::vector<Term>& offsets,
                                       const std::set<AtomId>& row_lengths);

/// One more subscript than there are sizes. They add up to `offset`, but may lie outside their rows.
std::vector<Term> subscripts_of(Terms& terms, Term offset, const std::vector<Term>& sizes);

/// The greatest common divisor of `start` and the term's coefficients.
Int content(const Terms& terms, Term term, Int start);

}  // namespace polyplay::model
