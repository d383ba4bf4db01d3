// Carries over the comments that stand between a region's statements. Those inside a statement are a part of
// its text already.
//
// A comment belongs to the loop or the statement on whose line it starts, and otherwise to the next one. It
// is printed once, above the first code that is made from that.
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

void keep_comments(const Frame& frame, Nest& nest);

}  // namespace polyplay::codegen
