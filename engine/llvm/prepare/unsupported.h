// Decides what can be written as C. The printer takes only what passes here, and so never fails.
#pragma once

#include "llvm/read/input.h"

namespace polyplay::ir {

/// The first reason why the function's body, or its calling convention, has no C form.
std::optional<Problem> find_unsupported(const Function& function, const Notes& notes);

/// The same for the calls that preparation drops or rewrites. Takes the function as it was read.
std::optional<Problem> find_unsupported_calls(const Function& function, const Notes& notes);

/// The same for the machine that the module is for.
std::optional<Problem> find_unsupported_target(const llvm::Module& module);

/// The same for what lies outside the functions.
std::optional<Problem> find_unsupported(const llvm::Module& module, const Notes& notes);

}  // namespace polyplay::ir
