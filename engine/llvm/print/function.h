// One prepared function in, one definition of the JSON Program out.
#pragma once

#include "llvm/print/translation_unit.h"

namespace polyplay::ir {

/// Adds the function to `unit`. It must have been through prepare.h and have passed find_unsupported.
void print_function(Function& function, const Notes& notes, const std::set<std::string>& pure,
                    TranslationUnit& unit);

}  // namespace polyplay::ir
