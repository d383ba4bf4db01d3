// The short report, as protocol.ts's `Nest`: for each loop nest, what became of it or the one thing that
// blocked it.
#pragma once

#include "driver/job.h"

namespace polyplay {

/// In the order of the text. The job's scripts have been applied.
Json nests_json(Job& job, const Locator& locator);

/// Gives each serial loop of `region["loops"]` its `reason`.
void add_reasons(Json& region, Outcome& outcome, const Model& model, const Locator& locator);

}  // namespace polyplay
