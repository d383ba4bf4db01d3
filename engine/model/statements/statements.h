// Statements, their names and domains, and the original schedule: the loop tree with its nodes in order.
#pragma once

#include "model/statements/candidates.h"

namespace polyplay::model {

struct ScheduledStatements {
  Candidates candidates;              ///< Each that runs for some parameter values now has its statement.
  std::vector<Statement> statements;  ///< Without accesses and bodies.
  Schedule original;
};

/// Asks to keep every assignment if recomputing them leaves nothing to transform.
OrRefinements<ScheduledStatements> build_statements(const Analyses& in, Candidates candidates,
                                                    Parameters& parameters, NameSupply& names);

}  // namespace polyplay::model
