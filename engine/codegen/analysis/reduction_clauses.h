// How a loop under an OpenMP directive performs a reduction.
//
// One into a scalar or one array element gets a `reduction` clause, on the variable itself or on an
// accumulator. One into several elements, and one with positions, makes the loop run in parts
// (passes/parts.h). Where the elements are not bounded, each update excludes the others.
#pragma once

#include <map>
#include <set>

#include "codegen/analysis/cells.h"
#include "codegen/analysis/footprint.h"

namespace polyplay::codegen {

/// What the directives round a place in the code have set up. Arrays are indices in Scop::arrays.
struct Sharing {
  bool in_parallel = false;
  bool in_simd = false;
  std::set<int> copied;  ///< Arrays of which each thread has a copy.
  std::map<int, Accumulator> accumulators;
  std::map<int, Code::Exclusion> shared_reductions;  ///< Arrays that threads update without copies.
  std::set<int> in_parts;                            ///< Arrays of which each part of a loop has a copy.
};

/// A copy of some of an array's elements, for each part of a loop.
struct ArrayCopy {
  const Update* update = nullptr;  ///< One of those that go to it.
  Footprint box;
  TypePtr element;
};

/// One loop's directive, and what it needs.
struct Directive {
  Mapping mapping;
  Sharing added;                   ///< What holds in the loop's body, beyond what holds outside.
  std::vector<Code> declarations;  ///< Of variables that are private by standing in the loop's body.
  std::vector<Code> combiners;
  std::vector<ArrayCopy> copies;
  /// Variables that change together, as in Accumulation::group.
  std::vector<std::vector<const Update*>> positions;
  const AuthorLoop* author = nullptr;
  /// It must not run for an empty loop: it touches an element that may not exist then, or adds 0 to -0.0.
  bool needs_an_iteration = false;
};

/// What planning needs to know of the whole region.
struct ReductionFacts {
  const Frame& frame;
  const std::vector<BufferLayout>& cells;
  std::map<std::pair<int, int>, Update> updates;  ///< By statement and array.
  int& next_symbol;

  const Update& update(int statement, int array) const;
};

/// Adds to the directive what performs the reduction. Returns why nothing would be right, or else nothing.
std::string add_reduction(const ReductionFacts& facts, const Reduction& reduction, const Code& loop,
                          const Sharing& outside, Directive& directive);

}  // namespace polyplay::codegen
