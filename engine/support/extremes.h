// The least and the greatest value of one dimension of a set, over all parameter values.
//
// Use these in place of isl's dim_min_val and dim_max_val, which give NaN for a whole union when one of its
// pieces is empty without looking so.
#pragma once

#include "support/isl.h"

namespace polyplay {

/// A piece at a time, since isl's min_val takes an empty first piece to have the value 0.
inline isl::val least_of(const isl::set& set, const isl::aff& function) {
  isl::val least = isl::val::nan(isl_context());
  set.foreach_basic_set([&](const isl::basic_set& piece) {
    const isl::val own = isl::set(piece).min_val(function);
    if (least.is_nan() || own.lt(least)) least = own;
  });
  return least;
}

/// Infinite if there is no bound, and NaN for an empty set.
inline isl::val least_along(const isl::set& set, int dimension) {
  return least_of(set, set.space().identity_multi_aff_on_domain().at(dimension));
}

inline isl::val greatest_along(const isl::set& set, int dimension) {
  return least_of(set, set.space().identity_multi_aff_on_domain().at(dimension).neg()).neg();
}

}  // namespace polyplay
