// Whether one instance of a statement may take any time, so that a count of instances says nothing of the
// work.
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

/// True if the items, which start at `entry`, hold a loop, or a call of anything but one of the library's
/// functions on numbers.
bool may_run_long(const Program& program, const Flow& flow, NodeId entry,
                  const std::vector<const Item*>& items);

}  // namespace polyplay::model
