#include "model/statements/text.h"

#include <algorithm>

#include "support/quoted.h"
#include "support/source.h"

namespace polyplay::model {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word(char c) {
  return is_digit(c) || c == '_' || c == '$' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         (c & 0x80) != 0;
}

/// The word, literal or single character at `at`.
std::string_view token_at(std::string_view text, size_t at) {
  if (at >= text.size()) return {};
  size_t end = at + 1;
  if (text[at] == '"' || text[at] == '\'') {
    end = at + quoted_text(text.substr(at)).length;
  } else if (is_word(text[at])) {
    while (end < text.size() && (is_word(text[end]) || (text[end] == '.' && is_digit(text[at])))) ++end;
  }
  return text.substr(at, end - at);
}

size_t next_token(std::string_view text, size_t at) {
  return skip_blanks(text, at + token_at(text, at).size());
}

}  // namespace

size_t skip_blanks(std::string_view text, size_t at) {
  while (at < text.size()) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) {
      at += logical_line_length(rest);
    } else if (rest.starts_with("/*")) {
      at = std::min(text.find("*/", at + 2), text.size() - 2) + 2;
    } else if (std::string_view(" \t\r\n\f\v\\").find(rest[0]) != std::string_view::npos) {
      ++at;
    } else {
      break;
    }
  }
  return at;
}

size_t skip_labels(std::string_view text) {
  for (size_t start = skip_blanks(text, 0);;) {
    size_t colon = next_token(text, start);
    if (token_at(text, start) == "case") {
      for (int open = 0; colon < text.size() && (text[colon] != ':' || open-- > 0);
           colon = next_token(text, colon)) {
        open += text[colon] == '?' ? 1 : 0;
      }
    }
    if (colon >= text.size() || text[colon] != ':' || !is_word(text[start])) return start;
    start = skip_blanks(text, colon + 1);
  }
}

std::vector<std::string_view> identifiers_in(std::string_view text) {
  std::vector<std::string_view> names;
  bool is_member = false;
  for (size_t at = skip_blanks(text, 0); at < text.size(); at = next_token(text, at)) {
    if (is_word(text[at]) && !is_digit(text[at]) && !is_member) names.push_back(token_at(text, at));
    const bool is_arrow = text[at] == '>' && at > 0 && text[at - 1] == '-' && (at < 2 || text[at - 2] != '-');
    is_member = text[at] == '.' || is_arrow;
  }
  return names;
}

std::vector<std::string_view> directives_in(std::string_view text) {
  std::vector<std::string_view> directives;
  for (size_t at = skip_blanks(text, 0); at < text.size(); at = next_token(text, at)) {
    if (text[at] != '#') continue;
    const size_t start = std::min(text.find_first_not_of(" \t", at + 1), text.size());
    directives.push_back(text.substr(start, text.find('\n', start) - start));
  }
  return directives;
}

bool has_directive(std::string_view text) {
  return std::ranges::any_of(directives_in(text),
                             [](std::string_view line) { return !line.starts_with("pragma"); });
}

size_t find_initialiser(std::string_view declarator) {
  int depth = 0;
  for (size_t at = skip_blanks(declarator, 0); at < declarator.size(); at = next_token(declarator, at)) {
    const char c = declarator[at];
    if (c == '=' && depth <= 0) return at;
    depth += c == '[' || c == '(' ? 1 : c == ']' || c == ')' ? -1 : 0;
  }
  return std::string_view::npos;
}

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
    if (is_word(c) && c != '$' && (c & 0x80) == 0) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  while (name.size() > 1 && name.back() == '_' && text.back() != '_') name.pop_back();
  return name.empty() || is_digit(name[0]) ? "p_" + name : name;
}

}  // namespace polyplay::model
