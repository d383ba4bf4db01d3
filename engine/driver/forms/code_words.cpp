#include "driver/forms/code_words.h"

#include <algorithm>
#include <cctype>
#include <string>

namespace polyplay {
namespace {

bool is_in_a_name(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) || letter == '_'; }

size_t length_through(std::string_view text, std::string_view end, size_t from) {
  const size_t at = text.find(end, from);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

size_t length_of_word(std::string_view text) {
  if (text.starts_with("R\"")) {
    const size_t open = text.substr(0, 20).find('(');
    if (open != std::string_view::npos)
      return length_through(text, ")" + std::string(text.substr(2, open - 2)) + "\"", open);
  }
  size_t length = 1;
  if (text[0] == '"') {
    while (length < text.size() && text[length] != '"' && text[length] != '\n')
      length += text[length] == '\\' ? 2 : 1;
    return std::min(length + (length < text.size() && text[length] == '"' ? 1 : 0), text.size());
  }
  while (is_in_a_name(text[0]) && length < text.size() && is_in_a_name(text[length])) ++length;
  return length;
}

}  // namespace

bool LineOfWords::matches_at(size_t at, std::initializer_list<std::string_view> pattern) const {
  if (at + pattern.size() > words.size()) return false;
  for (const std::string_view wanted : pattern) {
    const std::string_view word = words[at++];
    if (wanted.empty() ? !is_in_a_name(word[0]) : word != wanted) return false;
  }
  return true;
}

bool LineOfWords::has(std::initializer_list<std::string_view> pattern) const {
  for (size_t at = 0; at < words.size(); ++at) {
    if (matches_at(at, pattern)) return true;
  }
  return false;
}

CodeWords words_of_code(std::string_view text) {
  CodeWords lines;
  LineOfWords line;
  int conditionals = 0;
  const auto end_line = [&] {
    if (line.starts({"#", "if"}) || line.starts({"#", "ifdef"}) || line.starts({"#", "ifndef"}))
      ++conditionals;
    if (line.starts({"#", "endif"}) && conditionals > 0) --conditionals;
    // An include guard makes no other language of what it holds.
    if (line.starts({"#", "define", kAnyName}) && lines.size() == 1 &&
        lines[0].starts({"#", "ifndef", line.words[2]}))
      conditionals = 0;
    const bool is_kept = conditionals == 0 || (line.starts({"#"}) && !line.starts({"#", "include"}));
    if (!line.words.empty() && is_kept) lines.push_back(line);
    line.words.clear();
  };
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("/*")) {
      length = length_through(text, "*/", 2);
    } else if (text.starts_with("//")) {
      length = std::min(text.find_first_of("\r\n"), text.size());
    } else if (text.starts_with("\\\n") || text.starts_with("\\\r\n")) {
      length = length_through(text, "\n", 0);
    } else if (text[0] == '\n' || text[0] == '\r') {
      end_line();
    } else if (text[0] != ' ' && text[0] != '\t') {
      length = length_of_word(text);
      line.words.push_back(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  end_line();
  return lines;
}

}  // namespace polyplay
