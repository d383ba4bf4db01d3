// Plots and constraint systems, in the shapes of protocol.ts.
#pragma once

#include "driver/json.h"
#include "view/notation.h"
#include "view/plot.h"

namespace polyplay {

/// As text: a plot has up to a million numbers, too many to hold as a tree of Json values.
std::string plot_text(const Scop& scop, const std::vector<Buffer>& buffers, const Plot& plot);

/// As protocol.ts spells it.
const char* purpose_name(const Buffer& buffer);

Json to_json(const std::vector<Described>& described);
Json to_json(const Counterexample& example);

}  // namespace polyplay
