// A schedule as loops, by way of isl's AST generator. This is where the loop IR starts.
#pragma once

#include "codegen/ir/code.h"
#include "codegen/ir/isl_terms.h"

namespace polyplay::codegen {

/// Loops that run each instance once, in the schedule's order, for the parameter values in `context`.
/// The result points into `schedule`.
Nest scan(const Scop& scop, const Schedule& schedule, const isl::set& context, const Environment& parameters);

/// The loops of any of isl's ASTs. Its statements become instances of no statement.
std::vector<Code> loops_from(const Scop& scop, const isl::ast_node& ast, Environment names, int& next_symbol);

}  // namespace polyplay::codegen
