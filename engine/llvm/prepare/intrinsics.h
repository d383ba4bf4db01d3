// What LLVM's intrinsics mean to this module.
#pragma once

#include "llvm/read/input.h"

namespace polyplay::ir {

/// Drops the intrinsics that are only hints, and spells those that have a short form in plain instructions.
void expand_intrinsics(Function& function, Notes& notes);

/// Whether the printer has a form for this call, which expand_intrinsics has left.
bool is_printable_intrinsic(const llvm::CallInst& call);

}  // namespace polyplay::ir
