// The dependences that only order the updates of a reduction, and when a schedule may ignore them.
//
// Dependences are memory-based, so every other access to the element keeps its order with each update. The
// updates between two such accesses are therefore the same in any legal schedule, and only their order among
// themselves can change.
#pragma once

#include "dependence/dependences.h"

namespace polyplay {

/// Whether its ends are updates that give the same result in either order, bit for bit.
bool commutes(const Scop& scop, const Dependence& dependence);

/// Whether its ends are updates of a reduction that the user lets `loop` reassociate.
bool is_permitted(const Scop& scop, const Order& order, const Loop& loop, const Dependence& dependence);

}  // namespace polyplay
