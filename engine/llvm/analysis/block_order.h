// The order in which a function's blocks are printed.
#pragma once

#include "llvm/llvm_api.h"

namespace polyplay::ir {

/// Only the back edges of loops jump backwards, each loop's blocks are together with its header first, and
/// the return is last. Otherwise the IR's own order is kept, which at -O0 is the source's.
std::vector<const BasicBlock*> printing_order(const Function& function, const llvm::LoopInfo& loops);

}  // namespace polyplay::ir
