// One pass that knows just enough C to tell code from comments and strings.
#include "frontend/preprocess/pasted.h"

#include <algorithm>
#include <cctype>

#include "support/quoted.h"
#include "support/utf8.h"

namespace polyplay::frontend {
namespace {

// clang-format off
constexpr std::pair<std::string_view, std::string_view> kReplacements[] = {
    {"\u00A0", " "}, {"\u2002", " "}, {"\u2003", " "}, {"\u2004", " "}, {"\u2005", " "}, {"\u2006", " "},
    {"\u2007", " "}, {"\u2008", " "}, {"\u2009", " "}, {"\u200A", " "}, {"\u202F", " "}, {"\u205F", " "},
    {"\u3000", " "}, {"\u200B", ""}, {"\u200C", ""}, {"\u200D", ""}, {"\u200E", ""}, {"\u2060", ""},
    {"\uFEFF", ""}, {"\u00AD", ""}, {"\u2028", "\n"}, {"\u2029", "\n"},
    {"−", "-"}, {"–", "-"}, {"‐", "-"}, {"‑", "-"}, {"‒", "-"}, {"≤", "<="}, {"⩽", "<="}, {"≥", ">="},
    {"⩾", ">="}, {"≠", "!="}, {"×", "*"}, {"∗", "*"}, {"·", "*"}, {"⋅", "*"}, {"÷", "/"}, {"∕", "/"},
    {"∣", "|"}, {"ˆ", "^"}, {"˜", "~"}, {"“", "\""}, {"”", "\""}, {"‘", "'"}, {"’", "'"},
    {"ﬀ", "ff"}, {"ﬁ", "fi"}, {"ﬂ", "fl"}, {"ﬃ", "ffi"}, {"ﬄ", "ffl"}};
// clang-format on

/// The offset of the first line from `at` that starts with a fence, outside comments.
size_t find_fence(std::string_view text, size_t at) {
  while (at < text.size()) {
    const size_t start = std::min(text.find_first_not_of(" \t\xEF\xBB\xBF", at), text.size());
    if (text.substr(start).starts_with("```") || text.substr(start).starts_with("~~~")) return at;
    const size_t end = std::min(text.find('\n', at), text.size());
    const size_t comment = text.substr(at, end - at).find("/*");
    at = comment == std::string_view::npos ? end : std::min(text.find("*/", at + comment), text.size());
    at = std::min(text.find('\n', at), text.size()) + 1;
  }
  return text.size();
}

/// The length of what `text` starts with: a comment, a string, a word in another encoding, or a character.
size_t verbatim_length(std::string_view text) {
  if (text.starts_with("//")) return logical_line_length(text);
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text[0] == '"' || text[0] == '\'') return quoted_text(text).length;
  if (const Utf8Character character = first_character(text); character.valid) return character.length;
  return std::ranges::find_if(text, [](char c) { return (c & 0x80) == 0; }) - text.begin();
}

/// Whether C++ text may have a raw string or a digit separator, after which C's rules would take the inside
/// of a string for code.
bool hides_its_strings(std::string_view text) {
  const auto is_digit = [](char c) { return std::isxdigit(static_cast<unsigned char>(c)) != 0; };
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '"' && text[at - 1] == 'R') return true;
    if (text[at] == '\'' && is_digit(text[at - 1]) && is_digit(text[at + 1])) return true;
  }
  return false;
}

}  // namespace

std::optional<SourceFile> tidy_pasted_text(const Sources& sources, int file, bool is_cpp) {
  std::string_view text = sources.file(file).text;
  if (is_cpp && hides_its_strings(text)) return {};
  size_t at = 0;
  if (const size_t fence = find_fence(text, 0); fence < text.size()) {
    const size_t inside = std::min(text.find('\n', fence), text.size() - 1) + 1;
    const size_t closing = find_fence(text, inside);
    // A lone fence with nothing after it closes.
    const bool opens = text.find_first_not_of(" \t\r\n", inside) != std::string_view::npos;
    at = opens ? inside : 0;
    text = text.substr(0, opens ? closing : fence);
  }
  SourceFile tidy{sources.file(file).name};
  const auto append = [&](std::string_view piece, size_t begin, size_t end) {
    const int offset = static_cast<int>(tidy.text.size());
    tidy.text += piece;
    tidy.derivations.push_back(
        {offset, static_cast<int>(tidy.text.size()), {file, static_cast<int>(begin), static_cast<int>(end)}});
  };
  size_t copied = at;
  if (at == 0 && text.starts_with("\uFEFF")) at = 3;
  while (at < text.size()) {
    const std::string_view rest = text.substr(at);
    const auto* found = (rest[0] & 0x80) == 0 ? std::end(kReplacements)
                                              : std::ranges::find_if(kReplacements, [&](const auto& pair) {
                                                  return rest.starts_with(pair.first);
                                                });
    if (found == std::end(kReplacements)) {
      at += verbatim_length(rest);
      continue;
    }
    if (at > copied) append(text.substr(copied, at - copied), copied, at);
    if (!found->second.empty()) append(found->second, at, at + found->first.size());
    copied = at += found->first.size();
  }
  if (copied == 0 && text.size() == sources.file(file).text.size()) return {};
  append(text.substr(copied), copied, text.size());
  return tidy;
}

std::string other_language(std::string_view text) {
  constexpr std::pair<const char*, const char*> kSigns[] = {
      {"end do", "Fortran"},     {"END DO", "Fortran"},   {"enddo", "Fortran"},  {"ENDDO", "Fortran"},
      {" in range(", "Python"},  {"std::", "C++"},        {"template <", "C++"}, {"template<", "C++"},
      {"end for", "pseudocode"}, {"endfor", "pseudocode"}};
  for (const auto& [sign, language] : kSigns) {
    if (text.find(sign) != std::string_view::npos) return language;
  }
  return "";
}

}  // namespace polyplay::frontend
