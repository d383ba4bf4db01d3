// What the lexer finds in a piece of C or C++ text that is copied and not parsed: a statement's own words,
// the name of a type, the text of a parameter.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/preprocess/lexer.h"

namespace polyplay {

/// The tokens of a text, whose ranges are offsets in it. The last is of kind kEnd.
class Words {
 public:
  explicit Words(std::string_view text) : tokens_(frontend::lex(std::string(text), 0, pool_, true)) {}
  Words(const Words&) = delete;
  Words& operator=(const Words&) = delete;

  const frontend::Tokens& tokens() const { return tokens_; }

 private:
  frontend::TextPool pool_;
  frontend::Tokens tokens_;
};

/// Every identifier, except the names of members.
std::set<std::string> names_in(std::string_view text);

struct DirectiveLine {
  std::string name;       ///< The word after the `#`.
  std::string_view text;  ///< From the `#` through the last token.
};
std::vector<DirectiveLine> directives_in(std::string_view text);

/// Those of a range of C text, but for the ones on a directive's line or inside an `#if`.
std::vector<SourceRange> comments_in(const Sources& sources, SourceRange range);

/// Whether it has a directive other than `#pragma`.
bool has_directive(std::string_view text);

}  // namespace polyplay
