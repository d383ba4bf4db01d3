// The least and the greatest value of one dimension of a set, over all parameter values.
//
// Use these in place of isl's dim_min_val and dim_max_val, which give NaN for a whole union when one of its
// pieces is empty without looking so.
#pragma once

#include "support/isl.h"

namespace polyplay {

/// Infinite if there is no bound, and NaN for an empty set.
inline isl::val least_along(const isl::set& set, int dimension) {
  return set.min_val(set.space().identity_multi_aff_on_domain().at(dimension));
}

inline isl::val greatest_along(const isl::set& set, int dimension) {
  return set.max_val(set.space().identity_multi_aff_on_domain().at(dimension));
}

}  // namespace polyplay
