// The model's passes are optimistic: they take a load to be invariant, or a value not to wrap. A pass that
// disproves such a guess returns a refinement in place of its result, and `model_region` starts again with
// it. Refinements only accumulate, so this ends.
#pragma once

#include <optional>

#include "model/symbolic/terms.h"
#include "model/symbolic/variables.h"

namespace polyplay::model {

/// How a kWrap atom is modelled once the assumption that it does not wrap has proved too strong.
enum class Wrapping {
  kOnce,    ///< In three pieces, which allow for one period below and one above the type's range.
  kModulo,  ///< Exactly.
};

/// How a loop whose step is a parameter is modelled, once a count of its iterations has proved not to do.
enum class Blocking {
  kClamped,  ///< With a Stride. The loops inside keep the last block within the bound.
  kWhole,    ///< With a Stride, and the assumption that the last block ends at the bound.
  kNever,    ///< By a count after all.
};

struct Refinements {
  bool empty() const {
    return varying.empty() && untracked.empty() && counted.empty() && counted_for_start.empty() &&
           blocked.empty() && wrapping.empty() && boxed_nodes.empty() && boxed_blocks.empty() &&
           unsummarised.empty() && !keeps_assignments && summarises && scans_indices && tests_rows;
  }

  void add(Refinements more) {
    varying.merge(more.varying);
    untracked.merge(more.untracked);
    counted.merge(more.counted);
    // Loops that start at a block's origin may now have an affine start.
    if (!more.blocked.empty()) counted_for_start.clear();
    counted_for_start.merge(more.counted_for_start);
    for (const auto& [loop, how] : more.blocked) blocked[loop] = how;
    scans_indices &= more.scans_indices;
    tests_rows &= more.tests_rows;
    for (const auto& [wrap, how] : more.wrapping) wrapping[wrap] = how;
    boxed_nodes.merge(more.boxed_nodes);
    boxed_blocks.insert(boxed_blocks.end(), more.boxed_blocks.begin(), more.boxed_blocks.end());
    unsummarised.merge(more.unsummarised);
    summarises &= more.summarises;
    keeps_assignments |= more.keeps_assignments;
  }

  /// Values that cannot be parameters: they change, or cannot be computed ahead of the region.
  std::set<AtomId> varying;
  Variables untracked;       ///< Variables that a pointer may reach, and that must stay in memory.
  std::set<LoopId> counted;  ///< Loops whose iterator wraps, and so cannot serve as their dimension.
  std::set<LoopId> counted_for_start;  ///< Those whose iterator starts at a value that is not affine.
  std::map<LoopId, Blocking> blocked;
  std::map<AtomId, Wrapping> wrapping;
  std::map<NodeId, Diagnostic> boxed_nodes;  ///< To be boxed although their branches are affine.
  /// Blocks that must stay one statement, so that what they declare stays in place.
  std::vector<std::pair<const Construct*, Diagnostic>> boxed_blocks;
  std::set<const Expr*> unsummarised;  ///< Calls that count by their CallEffect alone.
  bool summarises = true;              ///< If not, all calls do.
  bool keeps_assignments = false;      ///< Even those that could be recomputed are statements.
  bool scans_indices = true;           ///< The guard may read index arrays.
  bool tests_rows = true;              ///< It may read tables of row pointers.
};

/// What a pass returns: its result, or else the refinements without which it has none.
template <class Result>
class OrRefinements {
 public:
  OrRefinements(Result result) : result_(std::move(result)) {}
  OrRefinements(Refinements needed) : needed_(std::move(needed)) {}

  explicit operator bool() const { return result_.has_value(); }
  Result& operator*() { return result_.value(); }
  Result* operator->() { return &result_.value(); }
  const Refinements& refinements() const { return needed_; }

 private:
  std::optional<Result> result_;
  Refinements needed_;
};

}  // namespace polyplay::model
