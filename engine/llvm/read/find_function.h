// Finds the function that `--function` names, by its symbol or by its name in C++.
#pragma once

#include "llvm/llvm_api.h"

namespace polyplay::ir {

/// The name as the source spells it, as in `solver::step(int, double*)`.
std::string source_name(const llvm::GlobalValue& global);

/// The definition whose symbol is `name`. Failing that, those that C++ calls `name`, with any of the
/// namespaces and classes round them: `step` and `solver::step` both find `_ZN6solver4stepEiPd`.
std::vector<Function*> find_functions(llvm::Module& module, const std::string& name);

}  // namespace polyplay::ir
