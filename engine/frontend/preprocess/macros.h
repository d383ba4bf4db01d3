// Macro expansion (C11 6.10.3) that remembers where each token is written.
//
// In `MIN(n, i + 1)` the tokens `i + 1` keep their own ranges, however often the body repeats them, and
// the body's `<`, `?` and `:` all take the range of the whole use. So any run of expanded tokens has a
// smallest piece of source text that it comes from.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "frontend/preprocess/lexer.h"

namespace polyplay::frontend {

struct Macro {
  enum Origin { kMainFile, kHeader, kCommandLine, kBuiltIn };

  std::string_view name;
  bool takes_arguments = false;
  bool is_variadic = false;
  std::vector<std::string_view> parameters;
  Tokens body;
  std::vector<int> parameter_at;  ///< For each token of the body: the parameter that it names, or -1.
  Origin origin = kMainFile;
  int time = -1;  ///< The index of its directive.
};

/// Reads what follows `#define`.
Macro parse_macro(std::span<const Token> line, SourceRange directive);

/// The uses of function-like macros that are written in a file. They nest as their texts do.
class MacroUses {
 public:
  /// A piece of text, and the innermost use that has it among its arguments.
  struct Place {
    SourceRange range;
    int use = -1;
  };

  int add(Place place);
  /// The smallest text that holds both, and cuts through no use.
  Place cover(Place a, Place b) const;
  Place place_of(std::span<const Token> tokens) const;
  SourceRange cover(std::span<const Token> tokens) const { return place_of(tokens).range; }
  /// The outermost use round the token, or its own range if there is none.
  SourceRange outermost(const Token& token) const;

  std::set<SourceRange> taken_as_text;  ///< Written tokens that # or ## has had, in some expansion.

 private:
  std::vector<Place> uses_;
};

using MacroTable = std::map<std::string_view, const Macro*>;

class Expander {
 public:
  using TokenSource = std::function<Token()>;

  Expander(const MacroTable& table, MacroUses& uses, TextPool& pool, const Sources& sources)
      : table_(table), uses_(uses), pool_(pool), sources_(sources) {}

  /// Appends the expansion of all that `source` yields before a kEnd token.
  void expand(const TokenSource& source, Tokens& out);
  Tokens expand(std::span<const Token> tokens);

  /// Called for each macro expanded, with the written text that it stands in.
  std::function<void(const Macro&, SourceRange)> on_expansion;

 private:
  class Input;
  struct Call;

  bool collect_arguments(Call& call, Input& input);
  Tokens substitute(Call& call);
  void append_argument(Call& call, size_t at, Tokens& out);
  Token stringify(const Tokens& tokens);
  void paste(Token& left, const Token& right);
  std::optional<Token> built_in(const Token& name);
  void count(size_t tokens, SourceRange range);

  const MacroTable& table_;
  MacroUses& uses_;
  TextPool& pool_;
  const Sources& sources_;
  int depth_ = 0;
  int counter_ = 0;
  long long work_ = 0;
  std::set<const Macro*> active_;
};

}  // namespace polyplay::frontend
