// How much a region does and touches: as formulas, and tile by tile at real sizes.
#pragma once

#include "driver/pipeline.h"

namespace polyplay {

/// Adds the counts to the report of a region. Returns a warning for each kind of count that it leaves out.
std::vector<Diagnostic> add_counts(Json& region, const Scop& scop, const ParameterValues& values);

Json blocks_json(const Outcome& outcome, const JsonRequest& request);
Json memory_json(const Outcome& outcome, const JsonRequest& request);

}  // namespace polyplay
