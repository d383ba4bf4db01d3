// Names the variables that the passes have made, so that none hides a name that is used in its scope.
//
// A loop keeps the name that the steps know it by if it can. In C89, which declares nothing in a `for`, the
// loops' variables move to the top of their block.
#pragma once

#include "codegen/frame.h"

namespace polyplay::codegen {

/// `labels` counts the copies of statements that have labels, through the whole file.
void choose_names(const Frame& frame, Nest& nest, int& labels);

}  // namespace polyplay::codegen
