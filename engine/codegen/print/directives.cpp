#include "codegen/print/directives.h"

#include "frontend/words.h"

namespace polyplay::codegen {

MacroDirectives macro_directives(std::string_view region) {
  MacroDirectives directives;
  for (const DirectiveLine& line : directives_in(region)) {
    if (line.name == "define") directives.definitions.emplace_back(line.text);
    if (line.name == "undef") directives.removals.emplace_back(line.text);
  }
  return directives;
}

}  // namespace polyplay::codegen
