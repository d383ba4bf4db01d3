// Tests of sizes that are known only at run time: for the `if` clause of a parallel loop, and for `bypass`.
#pragma once

#include <optional>

#include "codegen/frame.h"

namespace polyplay::codegen {

/// Whether one run of the loop has at least Loop::least_work instances, by the estimate of model/work.h.
/// Absent where it always has, or the model cannot tell.
std::optional<Value> has_enough_work(const Frame& frame, const Loop& loop);
/// The same for the region, and Schedule::least_work.
std::optional<Value> has_enough_work(const Frame& frame);

}  // namespace polyplay::codegen
