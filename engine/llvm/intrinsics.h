// What LLVM's intrinsics and C's library calls mean to this module.
#pragma once

#include "llvm/input.h"

namespace polyplay::ir {

/// Drops the intrinsics that are only hints, and spells those that have a short form in plain instructions.
void expand_intrinsics(Function& function, Notes& notes);

/// Whether the printer has a form for this call, which expand_intrinsics has left.
bool is_printable_intrinsic(const llvm::CallInst& call);

/// The function of <math.h> that an intrinsic stands for, without its `f` or `l`; empty if there is none.
llvm::StringRef math_function_of(const llvm::CallInst& call);

/// Whether the call only computes: an intrinsic without effects, or a function of <math.h>. Such a call may
/// be moved, repeated or skipped like an operator.
bool is_arithmetic_call(const llvm::CallInst& call);

/// Whether C declared it as `f()`, so that it is called with whatever its caller has.
bool is_unprototyped(const Function& function);

}  // namespace polyplay::ir
