// Where the guard may compute a value that could fault: a load, a division, a call.
//
// It may only where the original is sure to compute that same value. So nothing that could end the program
// may come first, as `if (!usable(list)) exit(1)` does before `list->length`, and nor may a store that could
// change what the value is computed from, since the guard tests for overlap only afterwards.
#pragma once

#include "model/domains/translator.h"

namespace polyplay::model {

/// A store to another array, which changes an invariant load if the two arrays overlap.
struct Overwrite {
  NodeId node = 0;
  bool is_of_other_type = false;
};
using Overwrites = std::multimap<AtomId, Overwrite>;  ///< By load.

/// For each of Trace::stops, the parameter values that may reach it.
using StopParameters = std::vector<isl::set>;

struct Speculation {
  std::vector<NodeId> stops;  ///< Where the program may end, for reasons that the model cannot see.
  std::vector<Trusted> trusted;
};

/// Gives each parameter that might fault the condition under which it may be computed. Call it once all
/// parameters are known. Asks that a value vary if ordinary runs could not compute it ahead.
OrRefinements<Speculation> guard_evaluations(const Analyses& in, Translator& translator,
                                             const Overwrites& overwrites,
                                             const StopParameters& helper_stops);

}  // namespace polyplay::model
