// A place in MLIR text, and the words that follow it. White space and comments are passed over.
#pragma once

#include <string>
#include <string_view>

#include "support/diagnostic.h"

namespace polyplay::mlir {

class Cursor {
 public:
  /// Reads `range` of file 0, whose whole text is `file`.
  Cursor(std::string_view file, SourceRange range);

  bool at_end() const { return at_ >= text_.size(); }
  char peek() const { return at_end() ? '\0' : text_[at_]; }
  /// Whether nothing but space stands before the next word on its line.
  bool starts_line() const { return starts_line_; }
  int offset() const { return static_cast<int>(at_); }
  /// From `begin` to the end of the last word that was taken.
  SourceRange since(int begin) const { return {0, begin, std::max(begin, static_cast<int>(taken_))}; }
  std::string_view text(SourceRange range) const {
    return text_.substr(range.begin, range.end - range.begin);
  }

  /// The next word: a name with its sigil, a number, a string, `->`, or one character.
  std::string_view next() const;
  std::string_view take();
  void move_to(int offset);
  bool accept(std::string_view word);
  void expect(std::string_view word);
  /// Takes the next word if it starts with this sigil, and otherwise throws.
  std::string_view name(char sigil, const std::string& what);
  long long integer();
  /// Takes a bracket with all up to its partner. Inside other brackets, `<` and `>` are plain signs.
  void skip_brackets();
  /// The same, if the next word is this bracket.
  void skip_optional(char bracket);

  [[noreturn]] void fail_expecting(const std::string& what) const;
  [[noreturn]] void fail(const std::string& message, SourceRange range) const;

 private:
  void skip_space();

  std::string_view text_;
  size_t at_;
  size_t taken_;
  bool starts_line_ = true;
};

/// Throws Error if `count` is past `limit`.
void check_count(long long count, long long limit, const std::string& what, SourceRange range);

}  // namespace polyplay::mlir
