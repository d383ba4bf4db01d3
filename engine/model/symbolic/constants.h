// Named constants from outside a region, such as `const int unroll = 4`. As parameters they serve for bounds,
// but a step, a divisor or a mask has to be a number to be affine. The guard tests that number.
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

/// The values of the variables that the region uses in such a place and that keep their initial values.
VariableMap<long long> find_constants(const Scope& scope, const Flow& flow);

}  // namespace polyplay::model
