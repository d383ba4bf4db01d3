// Plots and constraint systems, in the shapes of protocol.ts.
#pragma once

#include "driver/json.h"
#include "view/notation.h"
#include "view/plot.h"

namespace polyplay {

/// As text: a plot has up to a million numbers, too many to hold as a tree of Json values.
std::string plot_text(const Scop& scop, const Plot& plot);

Json to_json(const std::vector<Described>& described);
Json to_json(const Counterexample& example);

}  // namespace polyplay
