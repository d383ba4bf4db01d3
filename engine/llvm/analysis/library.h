// What the functions of C's library mean to this module, and when a call may be taken for one.
#pragma once

#include "llvm/llvm_api.h"

namespace polyplay::ir {

/// The variable `errno`, or the function that returns its address, if the module has either.
const llvm::GlobalObject* errno_of(const llvm::Module& module);

/// The function's name without its `f` or `l`, if both name and types are those of <math.h>; else empty.
llvm::StringRef as_math_function(const Function& function);
/// The function of <math.h> that an intrinsic stands for, without its `f` or `l`; empty if there is none.
llvm::StringRef math_function_of(const llvm::CallInst& call);
/// Whether the function of that name reports errors through `errno`.
bool may_set_errno(llvm::StringRef math_function);
/// Whether it calls a function of <math.h> that may set an `errno` which the module reads.
bool sets_errno(const llvm::CallInst& call);

/// Whether the call only computes, and so may be moved, repeated or skipped like an operator. Intrinsics that
/// return a value do. So do the functions of <math.h>, unless `sets_errno`.
bool is_arithmetic_call(const llvm::CallInst& call);

/// Whether C declared it as `f()`, so that it is called with whatever its caller has.
bool is_unprototyped(const Function& function);

}  // namespace polyplay::ir
