// The macros that a region defines for itself, which the new code needs too.
//
// The front end lets a region hold only macros that are defined once and unconditionally, so moving their
// definitions to its start changes no meaning.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace polyplay::codegen {

struct MacroDirectives {
  std::vector<std::string> definitions;  ///< To put before the new code.
  std::vector<std::string> removals;     ///< To put after it.
};

MacroDirectives macro_directives(std::string_view region);

}  // namespace polyplay::codegen
