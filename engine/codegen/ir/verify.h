// The invariants of the loop IR, which every pass must keep.
#pragma once

#include <string_view>

#include "codegen/ir/code.h"

namespace polyplay::codegen {

/// What the passes so far have established. Each includes those before it.
enum class Form {
  kScanned,  ///< Symbols are declared round their uses, and declarations come first in their lists.
  kTrees,    ///< Each instance has its trees, and only what has a text of its own is replaced.
  kBound,    ///< No instance has places left.
  kTyped,    ///< No term is left without a C type, and so no kIndex and no kLet.
};

/// Throws std::logic_error, naming `pass` and the invariant. `inputs` is how many parameters there are.
void verify(const Scop& scop, const Nest& nest, int inputs, Form form, std::string_view pass);

}  // namespace polyplay::codegen
