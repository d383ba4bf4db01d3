// The least and the greatest value of a function, or of one dimension of a set, over all parameter values.
//
// Use these in place of isl's min_val, max_val, dim_min_val and dim_max_val, which give 0 or NaN for a whole
// union when one of its pieces is empty without looking so.
#pragma once

#include "support/isl.h"

namespace polyplay {

/// A piece at a time, since isl's min_val takes an empty first piece to have the value 0. It also takes no
/// fractions, such as the i / 2 that stands for floor(i / 2) where i is even.
inline isl::val least_of(const isl::set& set, const isl::aff& function) {
  const isl::val denominator = isl::manage(isl_aff_get_denominator_val(function.get()));
  const isl::aff whole = function.scale(denominator);
  isl::val least = isl::val::nan(isl_context());
  set.foreach_basic_set([&](const isl::basic_set& piece) {
    const isl::val own = isl::set(piece).min_val(whole);
    if (least.is_nan() || own.lt(least)) least = own;
  });
  return least.div(denominator);
}

inline isl::val least_of(const isl::pw_aff& function) {
  isl::val least = isl::val::nan(isl_context());
  function.foreach_piece([&](const isl::set& where, const isl::multi_aff& piece) {
    const isl::val own = least_of(where, piece.at(0));
    if (least.is_nan() || own.lt(least)) least = own;
  });
  return least;
}

inline isl::val greatest_of(const isl::pw_aff& function) { return least_of(function.neg()).neg(); }

/// Infinite if there is no bound, and NaN for an empty set.
inline isl::val least_along(const isl::set& set, int dimension) {
  return least_of(set, set.space().identity_multi_aff_on_domain().at(dimension));
}

inline isl::val greatest_along(const isl::set& set, int dimension) {
  return least_of(set, set.space().identity_multi_aff_on_domain().at(dimension).neg()).neg();
}

}  // namespace polyplay
