// From a schedule to loop IR that is ready to print: the passes, in their order.
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

/// `labels` counts the copies of statements that have labels, through the whole file. Leaves the warnings and
/// the dumps that `region` asks for.
Nest lower(Frame& frame, const ScheduledRegion& region, int& labels);

}  // namespace polyplay::codegen
