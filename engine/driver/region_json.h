// A region, and the verdict on its steps, in the shapes of protocol.ts.
#pragma once

#include "driver/locator.h"
#include "driver/pipeline.h"

namespace polyplay {

/// All of `Region` but its code.
Json region_json(RegionStages& region, Outcome& outcome, const Locator& locator, bool memory_based);

/// The same for a region that passed a limit: its model, with no dependences.
Json unchecked_region_json(const Scop& scop, const Locator& locator);

/// Adds `code` and `codeLines`.
void add_code(Json& region, const Scop& scop, const std::vector<CodeLine>& lines);

/// The diagnostic of an illegal script, in region `number`.
Json refusal_json(const Subject& subject, const Refusal& refusal, int number, const Locator& locator);

Json flow_graph_json(const Construction& construction, const Locator& locator);

Json to_json(const ParameterValues& values);

}  // namespace polyplay
