// What the engine proposes for a script: steps to add, words to complete, and scripts to measure.
#pragma once

#include "driver/pipeline.h"

namespace polyplay {

Json to_json(const std::vector<Offer>& offers);

/// Sets `entries`, or with `completes` what may follow the script's text.
void add_outline(Json& result, const std::string& script, bool completes);

/// Starts from the original order, from `own` and from the loops that `auto` chooses, where these differ, are
/// legal and have no tiles.
Json candidates_json(RegionStages& region, const std::string& own, const ParameterValues& parameters);

}  // namespace polyplay
