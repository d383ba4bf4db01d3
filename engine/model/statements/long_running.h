// How long one instance of a statement may take.
#pragma once

#include "model/scop.h"
#include "model/symbolic/trace.h"

namespace polyplay::model {

/// For the items of a statement, which start at `entry`.
Statement::Length length_of(const Program& program, const Flow& flow, NodeId entry,
                            const std::vector<const Item*>& items);

}  // namespace polyplay::model
