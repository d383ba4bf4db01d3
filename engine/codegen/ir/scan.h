// A schedule as loops, by way of isl's AST generator. This is where the loop IR starts.
#pragma once

#include "codegen/ir/code.h"
#include "codegen/ir/isl_terms.h"

namespace polyplay::codegen {

/// Loops that run each instance once, in the schedule's order, for the parameter values in `context`.
/// The result points into `schedule`.
Nest scan(const Scop& scop, const Schedule& schedule, const isl::set& context, const Environment& parameters);

}  // namespace polyplay::codegen
