// Cuts a module down to one function, where the rest of its file cannot be written as C. The result is linked
// beside the object file of the original, so whatever has state or an address must stay there, and exist
// once.
#pragma once

#include "llvm/read/input.h"

namespace polyplay::ir {

/// Leaves `function` defined, with private copies of the functions that it calls and of the tables that it
/// reads. Anything else that these refer to becomes a declaration. `unprintable` functions are never copied.
///
/// Returns the declarations that had local linkage, which the original has to export.
std::vector<llvm::GlobalValue*> extract(Function& function, const std::set<const Function*>& unprintable,
                                        const Notes& notes);

}  // namespace polyplay::ir
