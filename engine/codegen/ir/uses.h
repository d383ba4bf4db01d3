// The names and the symbols that a piece of code uses.
#pragma once

#include <set>
#include <string>

#include "codegen/ir/code.h"

namespace polyplay::codegen {

struct Uses {
  std::set<std::string> names;  ///< Of variables, functions, types and macros.
  std::set<int> symbols;        ///< Those of the parameters too.

  void add(const Value& value);
  /// What the code itself uses, and not its body.
  void add_own(const Scop& scop, const Code& code);
  /// What it and its body use, and the exact names that they declare.
  void add_all(const Scop& scop, const Code& code);
};

}  // namespace polyplay::codegen
