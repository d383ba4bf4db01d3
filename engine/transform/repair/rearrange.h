// Scripts that take much the same steps in another order, for when no remedy mends the step at fault.
#pragma once

#include "transform/transform.h"

namespace polyplay::transform {

/// The likeliest first. They may be illegal too, or name a loop that is not there.
std::vector<Script> rearrangements(const Subject& subject, const Script& script, size_t fault);

}  // namespace polyplay::transform
