// The parser's place among the preprocessed tokens, and the source ranges of what it has read.
#pragma once

#include "frontend/preprocess/preprocessor.h"

namespace polyplay::frontend {

bool is_keyword(std::string_view word);
/// C's own spelling for one of GNU's, such as `__restrict__`; any other word unchanged.
std::string_view standard_spelling(std::string_view word);

class Cursor {
 public:
  explicit Cursor(const Preprocessed& text) : text_(text) {}

  size_t position() const { return at_; }
  void move_to(size_t position) { at_ = position; }
  const Token& token(size_t position) const {
    return text_.tokens[std::min(position, text_.tokens.size() - 1)];
  }
  const Token& peek(size_t ahead = 0) const { return token(at_ + ahead); }
  bool at_end() const { return peek().kind == Token::kEnd; }
  bool at_name(size_t ahead = 0) const {
    return peek(ahead).kind == Token::kIdentifier && !is_keyword(peek(ahead).text);
  }

  const Token& take() { return token(at_end() ? at_ : at_++); }
  bool accept(std::string_view text) { return peek().is(text) && ++at_; }
  /// `purpose` ends the message: "Expected `)` after the condition".
  void expect(std::string_view text, std::string_view purpose);
  const Token& expect_name(std::string_view what);
  [[noreturn]] void fail_expected(const std::string& what) const;

  /// Skips from an opening bracket to just after its partner.
  void skip_brackets();
  /// Where the statement or definition at `first` seems to end, by its brackets and semicolons alone.
  size_t end_of_item(size_t first) const;

  // These describe the tokens from `first` up to the cursor.
  std::span<const Token> tokens_since(size_t first) const;
  SourceRange range_since(size_t first) const;
  /// With whole macro uses, even if the tokens lie within one argument.
  SourceRange outer_range_since(size_t first) const;
  /// Whether that outer range expands to these tokens and no others.
  bool is_whole_since(size_t first) const;

  /// The directives just before the tokens at [first, last).
  std::span<const Directive> marks_before(size_t first, size_t last) const;

 private:
  bool has_gap_before(size_t position) const;

  const Preprocessed& text_;
  size_t at_ = 0;
};

}  // namespace polyplay::frontend
