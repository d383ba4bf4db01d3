// Which tests on data can be a Predicate, and what the model may still claim of the nodes that a predicate or
// a loop over blocks may skip.
#pragma once

#include "model/domains/boxes.h"

namespace polyplay::model {

/// Whether the branch can be a predicate in place of `box`, the smallest one round it. That no store changes
/// what it loads is checked later, once there are accesses.
bool can_predicate(const Trace& trace, NodeId branch, const Box& box);

/// The loops over blocks round the node, outermost first.
std::vector<LoopId> blocked_loops_around(const Trace& trace, NodeId node);

/// Whether the node's domain has points at which it does not run.
bool may_be_skipped(const Trace& trace, const Boxes& boxes, NodeId node);

/// Whether no value of a tracked variable enters or leaves a part that may be skipped round the node. Each
/// read then runs only if the writes before it do, so those can count as certain.
bool is_confined(const Trace& trace, const Boxes& boxes, NodeId node, const Variable* variable);

}  // namespace polyplay::model
