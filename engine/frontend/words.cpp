#include "frontend/words.h"

#include <algorithm>

namespace polyplay {

std::set<std::string> names_in(std::string_view text) {
  const Words words(text);
  std::set<std::string> names;
  bool is_member = false;
  for (const frontend::Token& token : words.tokens()) {
    if (token.kind == frontend::Token::kIdentifier && !is_member) names.emplace(token.text);
    is_member = token.is(".") || token.is("->");
  }
  return names;
}

std::vector<DirectiveLine> directives_in(std::string_view text) {
  if (text.find('#') == std::string_view::npos) return {};
  const Words words(text);
  std::vector<DirectiveLine> directives;
  for (auto token = words.tokens().begin(); token != words.tokens().end(); ++token) {
    if (!token->is("#")) continue;
    const auto first = token;
    while (!token[1].starts_line) ++token;
    directives.push_back({std::string(token == first ? "" : first[1].text),
                          text.substr(first->range.begin, token->range.end - first->range.begin)});
  }
  return directives;
}

std::vector<SourceRange> comments_in(const Sources& sources, SourceRange range) {
  const std::string_view text = sources.text(range);
  if (text.find("//") == std::string_view::npos && text.find("/*") == std::string_view::npos) return {};
  const Words words(text);
  std::vector<SourceRange> comments;
  int conditionals = 0;
  bool in_directive = false;
  size_t at = 0;
  for (auto token = words.tokens().begin(); token != words.tokens().end(); at = token++->range.end) {
    // Between two tokens there is nothing but space and comments.
    const size_t end = token->kind == frontend::Token::kEnd ? text.size() : token->range.begin;
    while (at < end) {
      const std::string_view rest = text.substr(at, end - at);
      in_directive &= !ends_line(text, at);
      if (rest[0] != '/') {
        ++at;
        continue;
      }
      const size_t length =
          rest.starts_with("/*") ? std::min(rest.find("*/", 2), rest.size()) + 2 : logical_line_length(rest);
      const int begin = range.begin + static_cast<int>(at);
      const bool is_whole = length <= rest.size() && (rest.starts_with("/*") || rest.starts_with("//"));
      if (!is_whole) break;
      if (conditionals == 0 && !in_directive)
        comments.push_back({range.file, begin, begin + static_cast<int>(length)});
      at += length;
    }
    if (!token->is("#")) continue;
    in_directive = true;
    conditionals += token[1].text.starts_with("if") - token[1].is("endif");
  }
  return comments;
}

bool has_directive(std::string_view text) {
  return std::ranges::any_of(directives_in(text),
                             [](const DirectiveLine& line) { return line.name != "pragma"; });
}

}  // namespace polyplay
