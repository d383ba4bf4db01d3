#include "codegen/directives.h"

#include "codegen/c_text.h"

namespace polyplay::codegen {

namespace {

size_t end_of_directive(std::string_view text, size_t offset) {
  size_t end = text.find('\n', offset);
  while (end != std::string_view::npos &&
         (text.substr(0, end).ends_with('\\') || text.substr(0, end).ends_with("\\\r"))) {
    end = text.find('\n', end + 1);
  }
  if (end == std::string_view::npos) return text.size();
  return text[end - 1] == '\r' ? end - 1 : end;
}

}  // namespace

MacroDirectives macro_directives(std::string_view region) {
  const std::vector<Token> tokens = tokens_of(region);
  MacroDirectives directives;
  size_t end = 0;
  for (size_t k = 0; k + 1 < tokens.size(); ++k) {
    const auto begin = static_cast<size_t>(tokens[k].offset);
    if (begin < end || tokens[k].text != "#") continue;
    end = end_of_directive(region, begin);
    if (tokens[k + 1].text == "define")
      directives.definitions.emplace_back(region.substr(begin, end - begin));
    if (tokens[k + 1].text == "undef") directives.removals.emplace_back(region.substr(begin, end - begin));
  }
  return directives;
}

}  // namespace polyplay::codegen
