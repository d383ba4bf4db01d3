// Checks that a schedule is well formed. Whether it is legal is another question, for dependence/legality.h,
// which takes these properties for granted.
#pragma once

#include "model/scop.h"

namespace polyplay {

/// Throws std::logic_error, which is a fault in a step, unless
///   - loops have distinct ids, and a value for each instance below them;
///   - the leaves hold each instance of each statement once;
///   - an access uses one cell of one buffer, inside the loop that the buffer lasts for;
///   - a cell that is copied holds one element, and copies touch only what their iteration does.
void verify(const Scop& scop, const Schedule& schedule);

}  // namespace polyplay
