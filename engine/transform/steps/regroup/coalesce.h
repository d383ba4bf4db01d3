// The check of a coalesced group, which must still hold after the last step.
#pragma once

#include "model/schedule.h"

namespace polyplay::transform::steps {

/// Fails unless the loops of a coalesced group are perfectly nested and rectangular.
void check_coalesced(const std::vector<const Loop*>& around, const Node& head, SourceRange range);

}  // namespace polyplay::transform::steps
