// Preprocessor lines in and before a region, which the new code must not lose or cut in two.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace polyplay::codegen {

/// Where the lines such as `#pragma omp parallel for` start that apply to the statement at `offset`.
/// Without any, `offset` itself.
size_t start_of_loop_pragmas(std::string_view file, size_t offset);

struct MacroDirectives {
  std::vector<std::string> definitions;  ///< To put before the new code.
  std::vector<std::string> removals;     ///< To put after it.
};

/// The region's own `#define` and `#undef` lines. Throws Error where moving them could change a meaning.
MacroDirectives macro_directives(std::string_view file, SourceRange region);

}  // namespace polyplay::codegen
