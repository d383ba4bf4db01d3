// Says which parts of the code run full tiles and which run the remainder.
#pragma once

#include "codegen/ir/known.h"

namespace polyplay::codegen {

/// Puts a note on the outermost parts that run only the one or only the other.
void label_full_tiles(std::vector<Code>& list, const Known& known, const Node& root);

}  // namespace polyplay::codegen
