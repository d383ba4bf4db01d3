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

/// One more subscript than there are sizes. They add up to `offset`, but may lie outside their rows.
std::vector<Term> subscripts_of(Terms& terms, Term offset, const std::vector<Term>& sizes);

/// The greatest common divisor of `start` and the term's coefficients.
Int content(const Terms& terms, Term term, Int start);

}  // namespace polyplay::model
