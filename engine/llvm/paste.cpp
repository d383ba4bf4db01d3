// The repairs of paste.h. They scan characters, skipping strings, and leave all judgement to LLVM's parser.
#include "llvm/paste.h"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace polyplay::ir {
namespace {

constexpr std::size_t kNowhere = std::string::npos;

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '.' || c == '$' || c == '-';
}

std::size_t end_of_name(const std::string& text, std::size_t at) {
  while (at < text.size() && is_name_character(text[at])) at++;
  return at;
}

std::size_t end_of_line(const std::string& text, std::size_t at) {
  return std::min(text.find('\n', at), text.size());
}

/// The next offset after `at` that is not inside a string.
std::size_t step(const std::string& text, std::size_t at) {
  return text[at] == '"' ? std::min(text.find('"', at + 1), text.size() - 1) + 1 : at + 1;
}

/// Just past the bracket that closes the one at `at`; `at` itself if there is none on this line.
std::size_t end_of_group(const std::string& text, std::size_t at) {
  if (at >= text.size() || (text[at] != '(' && text[at] != '{')) return at;
  int depth = 0;
  for (std::size_t k = at; k < text.size() && text[k] != '\n'; k = step(text, k)) {
    if (text[k] == '(' || text[k] == '{') depth++;
    if ((text[k] == ')' || text[k] == '}') && --depth == 0) return k + 1;
  }
  return at;
}

void blank(std::string& text, std::size_t begin, std::size_t end) {
  std::replace_if(&text[begin], &text[end], [](char c) { return c != '\n'; }, ' ');
}

void blank_with_comma_before(std::string& text, std::size_t begin, std::size_t end) {
  const std::size_t comma = begin == 0 ? kNowhere : text.find_last_not_of(" \t", begin - 1);
  blank(text, comma != kNowhere && text[comma] == ',' ? comma : begin, end);
}

/// Takes the offset after an `@`, and returns the one after the name.
std::size_t mend_global(std::string& text, std::size_t at) {
  std::size_t end = end_of_name(text, at);
  while (text.compare(end, 2, "::") == 0) {
    text.replace(end, 2, "__");
    end = end_of_name(text, end);
  }
  const std::size_t after = end_of_group(text, end);
  if (end > at && after > end && text[after] == '(') blank(text, end, after);
  return end;
}

/// Takes the offset of a keyword, and returns the one after it.
std::size_t mend_keyword(std::string& text, std::size_t at) {
  const std::size_t end = end_of_name(text, at);
  const std::string_view word(&text[at], end - at);
  if (text[end] != ':') {
    if (word == "captures" || word == "samesign" || word == "dead_on_return" ||
        word == "nocreateundeforpoison")
      blank(text, at, end_of_group(text, end));
  } else if (word == "errnomem" || word.starts_with("target_mem")) {
    // Without this part, `memory(…)` would promise too much unless the part says "none".
    const std::size_t open = text.rfind("memory(", at);
    if (text.compare(end, 6, ": none") == 0) {
      blank_with_comma_before(text, at, end + 6);
    } else if (open != kNowhere && end_of_group(text, open + 6) > at) {
      blank(text, open, end_of_group(text, open + 6));
    }
  }
  return end;
}

bool starts_line(const std::string& text, std::size_t at) {
  const std::size_t before = at == 0 ? kNowhere : text.find_last_not_of(" \t", at - 1);
  return before == kNowhere || text[before] == '\n';
}

}  // namespace

std::string with_known_syntax(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) blank(text, 0, 3);
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == ';') {
      blank(text, at, end_of_line(text, at));
    } else if (text[at] == '@') {
      at = mend_global(text, at + 1);
    } else if (text[at] == '%' || text[at] == '!') {
      at = end_of_name(text, at + 1);
    } else {
      at = is_name_character(text[at]) ? mend_keyword(text, at) : step(text, at);
    }
  }
  return text;
}

std::string without_metadata(std::string text) {
  for (std::size_t at = 0; at < text.size(); at = step(text, at)) {
    const auto is_at = [&](std::string_view word) { return text.compare(at, word.size(), word) == 0; };
    if (is_at("#dbg_") || is_at("@llvm.dbg.") || is_at("@llvm.experimental.noalias.scope.decl") ||
        (is_at("!") && starts_line(text, at))) {
      blank(text, text.rfind('\n', at) + 1, end_of_line(text, at));
    } else if (is_at("!")) {
      // An attachment: `!dbg !12`, or `!noundef !{}`.
      const std::size_t kind_end = end_of_name(text, at + 1);
      if (kind_end > at + 1 && text.compare(kind_end, 2, " !") == 0) {
        const std::size_t node_end = end_of_name(text, kind_end + 2);
        blank_with_comma_before(text, at, end_of_group(text, node_end));
      }
    }
  }
  return text;
}

std::size_t find_deep_nesting(const std::string& text, int limit) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); at = step(text, at)) {
    const char c = text[at];
    if ((c == '(' || c == '[' || c == '{' || c == '<') && ++depth > limit) return at;
    if ((c == ')' || c == ']' || c == '}' || c == '>') && depth > 0) depth--;
  }
  return kNowhere;
}

}  // namespace polyplay::ir
