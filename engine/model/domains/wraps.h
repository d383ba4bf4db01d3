// No-wrap assumptions. The translator takes unsigned and narrowed values not to wrap around, and notes where
// they would. Parameter values with which they do become invalid, unless that would rule out ordinary runs:
// then the value is modelled with its wrapping.
#pragma once

#include "model/domains/translator.h"

namespace polyplay::model {

/// Settles the assumptions that the translator has made so far, and returns the points at which they fail.
OrRefinements<InvalidPoints> settle_wraps(const Analyses& in, Translator& translator);

/// Adds to `more` the next more exact way to model a kWrap atom. False if it is exact already.
bool refine_wrap(const Trace& trace, AtomId wrap, Refinements& more);

void add_invalid_points(InvalidPoints& all, NodeId node, const isl::set& points);

}  // namespace polyplay::model
