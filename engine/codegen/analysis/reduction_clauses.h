// How a loop under an OpenMP directive performs a reduction that `reduce=` allows.
//
// One into a scalar or one array element gets a `reduction` clause, on the variable itself or on an
// accumulator. One into several elements makes each update exclude the others.
#pragma once

#include <map>
#include <set>

#include "codegen/analysis/cells.h"
#include "codegen/analysis/updates.h"

namespace polyplay::codegen {

/// What the directives round a place in the code have set up. Arrays are indices in Scop::arrays.
struct Sharing {
  bool in_parallel = false;
  bool in_simd = false;
  std::set<int> copied;  ///< Arrays of which each thread has a copy.
  std::map<int, Accumulator> accumulators;
  std::map<int, Code::Exclusion> shared_reductions;  ///< Arrays that threads update without copies.
};

/// One loop's directive, and what it needs.
struct Directive {
  Mapping mapping;
  Sharing added;                   ///< What holds in the loop's body, beyond what holds outside.
  std::vector<Code> declarations;  ///< Of variables that are private by standing in the loop's body.
  std::vector<Code> combiners;
  /// It must not run for an empty loop: it touches an element that may not exist then, or adds 0 to -0.0.
  bool needs_an_iteration = false;
};

/// What planning needs to know of the whole region.
struct ReductionFacts {
  const Frame& frame;
  const std::vector<Cells>& cells;
  std::map<int, Update> updates;  ///< By statement.
  int& next_symbol;
};

/// Adds a clause to the directive, or else makes the reduction a shared one. False if neither would be right.
bool add_reduction(const ReductionFacts& facts, const Reduction& reduction, const Code& loop,
                   const Sharing& outside, Directive& directive);

}  // namespace polyplay::codegen
