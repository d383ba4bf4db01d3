// Plain code as MLIR's loops and branches.
#pragma once

#include "codegen/mlir/expressions.h"
#include "codegen/mlir/liveness.h"

namespace polyplay::codegen::to_mlir {

/// The code that the region had, for the guard to fall back on.
struct Original {
  std::vector<std::string> lines;
  std::map<int, Operand>
      results;  ///< The values in it that later code uses, by the symbol of their variable.
};

class Statements {
 public:
  Statements(const Frame& frame, const PlainCode& code, const Original& original, Builder& builder,
             Expressions& values);

  /// By symbol: the values to take for tile sizes that are no variables of the C text, in place of their
  /// default.
  std::map<int, Operand> tile_sizes;

  /// `live` are the variables that may be read after it.
  void print(const std::vector<Code>& list, const Symbols& live);

 private:
  /// How a loop is written, and the value of the code's variable in terms of the one that it has.
  struct Header {
    std::string dialect;  ///< "affine" or "scf".
    bool is_parallel = false;
    std::string bounds;
    Term start;
    Term stride = constant(1);
  };

  void print(const Code& code, const Symbols& live);
  void print_loop(const Code& loop, const Symbols& live);
  Header header_of(const Code& loop, bool is_parallel);
  void print_branch(const Code& branch, const Symbols& live);
  void print_original(bool traps);
  /// Returns the line that frees it, if it needs one.
  std::string allocate(const Code& declaration);
  std::vector<int> changed_by(const Code& code, const Symbols& live) const;
  void yield(const std::string& dialect, const std::vector<int>& symbols);
  /// Gives the variables new values, and returns `%a, %b = `.
  std::string define_results(const std::vector<int>& symbols);
  std::string types_of(const std::vector<int>& symbols) const;

  const Frame& frame_;
  const PlainCode& code_;
  const Original& original_;
  Builder& builder_;
  Expressions& values_;
  Symbols results_;
  int loops_ = 0;  ///< That are open.
};

}  // namespace polyplay::codegen::to_mlir
