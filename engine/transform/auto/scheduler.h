// Asks isl's scheduler for an order of one nest whose loops form bands that are as deep as they can be
// (Bondhugula et al., "A practical automatic polyhedral parallelizer and locality optimizer", 2008;
// Verdoolaege and Janssens, "Scheduling for PPCG", 2017).
#pragma once

#include "transform/editor.h"

namespace polyplay::transform {

/// Replaces the draft's tree, a part of the original, and returns the `expand` steps that the new one
/// needs, which it has taken. The result is legal. Absent, with the draft unchanged, if isl finds no legal
/// order within its budget.
/// The `outermost` loops, which lie round all of its statements, come first whatever isl finds.
std::optional<Script> reschedule(Draft& draft, const std::vector<int>& outermost = {});

}  // namespace polyplay::transform
