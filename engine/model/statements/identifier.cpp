#include "model/statements/identifier.h"

#include <algorithm>
#include <cctype>

namespace polyplay::model {

std::string as_identifier(std::string_view text) {
  constexpr size_t kLongest = 24;
  constexpr std::pair<std::string_view, std::string_view> kOperators[] = {
      {" + ", "plus"}, {" - ", "minus"}, {" * ", "times"}, {" / ", "over"}, {" % ", "mod"}, {" << ", "shl"},
      {" >> ", "shr"}, {" & ", "and"},   {" | ", "or"},    {" ^ ", "xor"},  {" == ", "eq"}, {" != ", "ne"},
      {" < ", "lt"},   {" <= ", "le"},   {" > ", "gt"},    {" >= ", "ge"}};
  std::string name;
  for (size_t at = 0; at < std::min(text.size(), kLongest); ++at) {
    const char c = text[at];
    for (const auto& [sign, word] : kOperators) {
      if (text.substr(at).starts_with(sign)) name += (name.ends_with('_') ? "" : "_") + std::string(word);
    }
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  while (name.size() > 1 && name.back() == '_' && text.back() != '_') name.pop_back();
  return name.empty() || std::isdigit(name[0]) != 0 ? "p_" + name : name;
}

}  // namespace polyplay::model
