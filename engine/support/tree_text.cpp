#include "support/tree_text.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

namespace polyplay {

std::optional<size_t> stray_number_in_tree(std::string_view written) {
  // isl joins a line that ends in a backslash to the next, also within quotes.
  std::string text;
  std::vector<size_t> offsets;
  for (size_t at = 0; at < written.size(); ++at) {
    if (written.substr(at).starts_with("\\\n")) {
      ++at;
      continue;
    }
    text += written[at];
    offsets.push_back(at);
  }
  const auto end_of = [&](size_t at, std::string_view stops) {
    return std::min(text.find_first_of(stops, at), text.size());
  };
  // The tokens since the last word, without blanks and quotes, and without a list's items.
  std::string before;
  for (size_t at = 0; at < text.size();) {
    const auto c = static_cast<unsigned char>(text[at]);
    size_t end = at + 1;
    if (c == '#') {
      end = end_of(at, "\n");
    } else if (c == '"') {
      end = end_of(at + 1, "\"\n") + 1;
      before = text.substr(at + 1, end - at - 2);
    } else if (std::isalpha(c) || c == '_') {
      while (end < text.size() && (std::isalnum(static_cast<unsigned char>(text[end])) || text[end] == '_'))
        ++end;
      before = text.substr(at, end - at);
    } else if (std::isdigit(c)) {
      if (before != "permutable:" && before != "coincident:[") return offsets[at];
      while (end < text.size() && std::isdigit(static_cast<unsigned char>(text[end]))) ++end;
      if (before == "permutable:") before.clear();
    } else if (!std::isspace(c) && !(c == ',' && before == "coincident:[")) {
      before += static_cast<char>(c);
    }
    at = end;
  }
  return std::nullopt;
}

}  // namespace polyplay
