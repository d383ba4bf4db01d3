// What a schedule leaves as the author wrote it: the same loops in the same order, with no mark of a step.
#pragma once

#include <vector>

#include "model/scop.h"

namespace polyplay {

bool is_untouched(const Scop& scop, const Schedule& schedule);

/// One of Placement::nests, and the children [first, last) of the schedule's root that it is.
struct UntouchedNest {
  const SourceNest* nest = nullptr;
  size_t first = 0;
  size_t last = 0;
};

std::vector<UntouchedNest> untouched_nests(const Scop& scop, const Schedule& schedule);

}  // namespace polyplay
