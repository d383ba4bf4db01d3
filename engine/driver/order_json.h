// A schedule as protocol.ts's `Order`: its 2d+1 map, its loops and its tree.
#pragma once

#include "driver/locator.h"
#include "driver/pipeline.h"

namespace polyplay {

Json order_json(Outcome& outcome, const Locator& locator);

/// The original order of a region whose dependences are not known.
Json unchecked_order_json(const Scop& scop, const Locator& locator);

}  // namespace polyplay
