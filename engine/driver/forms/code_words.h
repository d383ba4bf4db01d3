// A rough reading of a text whose language is not known yet: its words, line by line.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

namespace polyplay {

/// In a pattern, matches any name or number.
inline constexpr std::string_view kAnyName;

struct LineOfWords {
  /// Names, numbers, quoted strings and single signs. They point into the text, and there is at least one.
  std::vector<std::string_view> words;

  bool starts(std::initializer_list<std::string_view> pattern) const { return matches_at(0, pattern); }
  bool has(std::initializer_list<std::string_view> pattern) const;

 private:
  bool matches_at(size_t at, std::initializer_list<std::string_view> pattern) const;
};

using CodeWords = std::vector<LineOfWords>;

/// Leaves out C's comments, and all but the directives between an `#if` and its `#endif`, since C files often
/// keep another language there.
CodeWords words_of_code(std::string_view text);

}  // namespace polyplay
