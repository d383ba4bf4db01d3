// Gives statements the tests of the predicates round them, and the strides of the loops over blocks.
#pragma once

#include "model/statements/candidates.h"

namespace polyplay::model {

void add_tests(const Analyses& in, Candidate& candidate);

/// Asks to box each predicate whose test loads something that a statement under it may store.
Refinements find_changing_tests(const Analyses& in, Parameters& parameters, const Candidates& candidates,
                                const std::vector<Statement>& statements);

std::vector<Stride> strides_of(const Analyses& in, Translator& translator, const Candidate& candidate,
                               const Statement& statement);

}  // namespace polyplay::model
