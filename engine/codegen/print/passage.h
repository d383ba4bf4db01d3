// Lines of C, with what it takes to nest them under the fewest braces.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "codegen/codegen.h"

namespace polyplay::codegen {

struct Passage {
  struct Line : CodeLine {
    int depth = 0;
    /// Printed without indentation: a directive, or what follows a backslash.
    bool flush_left = false;
  };

  std::vector<Line> lines;
  int statements = 0;  ///< Declarations count too.
  /// The names that it may declare in the enclosing scope. With any, it needs a block of its own.
  std::set<std::string> declared;
  bool takes_else = false;  ///< It ends in an `if` that an `else` after it would attach to.

  static Passage statement(std::string text);
  /// Text of several lines, which is never taken for a single statement.
  static Passage verbatim(const std::string& text);
  /// `header`, then `body` under it, in braces if it needs them.
  static Passage headed(CodeLine header, Passage body, bool braces = false);
  static Passage if_else(const std::string& condition, Passage then, Passage otherwise);

  void directive(std::string text);
  /// Before all that it holds.
  void put_comment(const std::string& comment);
  /// Adds `next` in the same scope.
  void extend(Passage next);
  /// Adds `next`, in a block of its own if it declares anything.
  void append(Passage next);

  bool needs_braces() const { return statements != 1 || !declared.empty(); }
  bool clashes_with(const Passage& other) const;
  Passage in_braces() &&;
};

}  // namespace polyplay::codegen
