// The repairs of paste.h. They scan characters, skipping strings, and leave all judgement to LLVM's parser.
#include "llvm/read/paste.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string_view>
#include <vector>

namespace polyplay::ir {
namespace {

constexpr std::size_t kNowhere = std::string::npos;

std::size_t end_of_name(const std::string& text, std::size_t at) {
  while (at < text.size() && is_name_character(text[at])) at++;
  return at;
}

std::size_t end_of_line(const std::string& text, std::size_t at) {
  return std::min(text.find_first_of("\r\n", at), text.size());
}

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// The next offset after `at` that is not inside a string.
std::size_t step(const std::string& text, std::size_t at) {
  return text[at] == '"' ? std::min(text.find('"', at + 1), text.size() - 1) + 1 : at + 1;
}

/// Just past the bracket that closes the one at `at`; `at` itself if there is none on this line.
std::size_t end_of_group(const std::string& text, std::size_t at) {
  if (at >= text.size() || (text[at] != '(' && text[at] != '{')) return at;
  int depth = 0;
  for (std::size_t k = at; k < text.size() && !is_line_end(text[k]); k = step(text, k)) {
    if (text[k] == '(' || text[k] == '{') depth++;
    if ((text[k] == ')' || text[k] == '}') && --depth == 0) return k + 1;
  }
  return at;
}

void blank(std::string& text, std::size_t begin, std::size_t end) {
  std::replace_if(&text[begin], &text[end], [](char c) { return !is_line_end(c); }, ' ');
}

void blank_line(std::string& text, std::size_t at) {
  blank(text, text.rfind('\n', at) + 1, end_of_line(text, at));
}

void blank_with_comma_before(std::string& text, std::size_t begin, std::size_t end) {
  const std::size_t comma = begin == 0 ? kNowhere : text.find_last_not_of(" \t", begin - 1);
  blank(text, comma != kNowhere && text[comma] == ',' ? comma : begin, end);
}

void blank_outside_fences(std::string& text) {
  std::vector<std::size_t> fences;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != kNowhere;
       at = end_of_line(text, at))
    if (text.compare(at, 3, "```") == 0 || text.compare(at, 3, "~~~") == 0) fences.push_back(at);
  if (fences.empty()) return;
  // A single fence at the end of the text is a closing one, so the text before it is code.
  bool inside =
      fences.size() == 1 && text.find_first_not_of(" \t\r\n", end_of_line(text, fences[0])) == kNowhere;
  std::size_t from = 0;
  for (const std::size_t fence : fences) {
    const std::size_t end = end_of_line(text, fence);
    blank(text, inside ? fence : from, end);
    from = end;
    inside = !inside;
  }
  if (!inside) blank(text, from, text.size());
}

/// For each global's name, where each of its demangled parameter lists starts. The empty list is the name's
/// use without one.
using Overloads = std::map<std::string, std::map<std::string, std::vector<std::size_t>>>;

/// Takes the offset after an `@`, and returns the one after the name and any demangled parameter list.
std::size_t mend_global(std::string& text, std::size_t at, Overloads& overloads) {
  std::size_t end = end_of_name(text, at);
  while (text.compare(end, 2, "::") == 0) {
    text.replace(end, 2, "__");
    end = end_of_name(text, end);
  }
  const std::string name = text.substr(at, end - at);
  std::size_t after = end_of_group(text, end);
  // Later versions give lifetime markers no size.
  if (name.starts_with("llvm.lifetime.") && text.find(',', end) >= after) blank_line(text, at);
  if (name.empty() || text[after] != '(') after = end;
  overloads[name][text.substr(end, after - end)].push_back(end);
  return after;
}

/// Overloads must stay different functions, so all but one get a suffix in place of their list: `@f.1`.
void blank_parameter_lists(std::string& text, const Overloads& overloads) {
  for (const auto& [name, lists] : overloads) {
    int rank = 0;
    for (const auto& [list, starts] : lists) {
      const std::string suffix = rank == 0 ? "" : "." + std::to_string(rank);
      rank++;
      if (suffix.size() > list.size()) continue;  // The parser then reports the list.
      for (const std::size_t start : starts) {
        blank(text, start, start + list.size());
        text.replace(start, suffix.size(), suffix);
      }
    }
  }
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

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '.' || c == '$' || c == '-';
}

std::string with_known_syntax(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) blank(text, 0, 3);
  blank_outside_fences(text);
  Overloads overloads;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == '\r' && text[at + 1] != '\n') {
      text[at] = '\n';
    } else if (text.compare(at, 2, "\u00A0") == 0) {
      blank(text, at, at + 2);
    } else if (text[at] == ';') {
      blank(text, at, end_of_line(text, at));
    } else if (text[at] == '@') {
      at = mend_global(text, at + 1, overloads);
    } else if (text[at] == '%' || text[at] == '!') {
      at = end_of_name(text, at + 1);
    } else {
      at = is_name_character(text[at]) ? mend_keyword(text, at) : step(text, at);
    }
  }
  blank_parameter_lists(text, overloads);
  return text;
}

bool has_all_metadata(const std::string& text) {
  std::set<std::string_view> defined;
  std::set<std::string_view> used;
  for (std::size_t at = 0; at < text.size(); at = step(text, at)) {
    if (text[at] != '!' || !std::isdigit(static_cast<unsigned char>(text[at + 1]))) continue;
    const std::size_t end = end_of_name(text, at + 1);
    const std::size_t next = std::min(text.find_first_not_of(" \t", end), text.size());
    (text[next] == '=' ? defined : used).emplace(&text[at], end - at);
  }
  return std::ranges::includes(defined, used);
}

std::string without_metadata(std::string text) {
  for (std::size_t at = 0; at < text.size(); at = step(text, at)) {
    const auto is_at = [&](std::string_view word) { return text.compare(at, word.size(), word) == 0; };
    if (is_at("#dbg_") || is_at("@llvm.dbg.") || is_at("@llvm.experimental.noalias.scope.decl") ||
        (is_at("!") && starts_line(text, at))) {
      blank_line(text, at);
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
