// Bytes in, C's preprocessing tokens out. The errors here are an unclosed comment, and a byte 0x5C whose
// meaning depends on the file's encoding. A stray character is a token, since `#if` may skip it.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostic.h"

namespace polyplay::frontend {

struct Token {
  enum Kind : char { kEnd, kIdentifier, kNumber, kCharacter, kString, kPunctuator, kStray };

  std::string_view text;
  /// Where it is written; for a token from a macro's body, the whole use of that macro.
  SourceRange range;
  int use = -1;  ///< The innermost macro use that has `range` among its arguments. See MacroUses.
  Kind kind = kEnd;
  bool starts_line = false;
  bool after_space = false;
  bool spelled = true;  ///< Replacing the text of `range` replaces this token, and changes no other.
  bool from_macro = false;
  bool painted = false;  ///< A macro's name met inside that macro, which never expands again.

  bool is(std::string_view other) const { return text == other; }
};

using Tokens = std::vector<Token>;

/// Owns the texts that tokens view.
using TextPool = std::deque<std::string>;

/// The tokens of `text`, and a last one of kind kEnd. C++ adds `::`, raw strings and digit separators.
Tokens lex(const std::string& text, int file, TextPool& pool, bool is_cpp = false);

/// Turns C++'s `and`, `not_eq` and the like into the operators that they stand for.
void replace_operator_words(Tokens& tokens);

/// The tokens as text, with a space wherever one was written or is needed to keep two apart.
std::string spell(std::span<const Token> tokens);

/// Text in backticks for a message, cut short if it is long.
std::string ticked(std::string_view text);

[[noreturn]] void fail_input(std::string code, std::string message, SourceRange range,
                             std::vector<std::string> notes = {});

/// Throws if `count` is past `limit`; `what` is the thing counted, in the plural.
void check_limit(long long count, int limit, const char* what, SourceRange range);

/// Counts one level of recursion for as long as it lives, up to limits::kNesting.
class Nesting {
 public:
  Nesting(int& depth, SourceRange range);
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

}  // namespace polyplay::frontend
