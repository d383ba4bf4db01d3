#include "codegen/print/directives.h"

#include "codegen/print/c_text.h"
#include "support/source.h"

namespace polyplay::codegen {

MacroDirectives macro_directives(std::string_view region) {
  const std::vector<Token> tokens = tokens_of(region);
  MacroDirectives directives;
  size_t end = 0;
  for (size_t k = 0; k + 1 < tokens.size(); ++k) {
    const auto begin = static_cast<size_t>(tokens[k].offset);
    if (begin < end || tokens[k].text != "#") continue;
    end = begin + logical_line_length(region.substr(begin));
    if (tokens[k + 1].text == "define")
      directives.definitions.emplace_back(region.substr(begin, end - begin));
    if (tokens[k + 1].text == "undef") directives.removals.emplace_back(region.substr(begin, end - begin));
  }
  return directives;
}

}  // namespace polyplay::codegen
