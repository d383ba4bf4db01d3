// Finds a statement's accumulations: the arrays with which it does nothing but update them, by one operator.
// The updates may stand under tests and in loops of the statement's own, if those do not read the array.
#pragma once

#include "model/scop.h"
#include "model/symbolic/trace.h"

namespace polyplay::model {

/// `items` are all of the statement, whose accesses must be complete.
std::vector<Accumulation> find_accumulations(const Program& program, const Flow& flow,
                                             const std::vector<const Item*>& items,
                                             const Statement& statement, const std::vector<Array>& arrays);

}  // namespace polyplay::model
