// The array elements that a statement touches, and the nodes of its trees that name each.
//
// In `C[i][j] = C[i][j] + (p ? A[i][j] : 0)`, a variable could stand in for both of `C[i][j]`. None can for
// `A[i][j]`, which may not exist where `p` is false.
#pragma once

#include <map>
#include <vector>

#include "codegen/analysis/cells.h"

namespace polyplay::codegen {

struct Element {
  int array = 0;                 ///< Index in Scop::arrays.
  const Cells* cells = nullptr;  ///< For an expanded scalar, whose cells are the elements.
  isl::map relation;             ///< Instance -> all that it may be.
  bool reads = false;
  bool writes = false;

  /// Empty unless a variable can stand in for it: it is one number, which each instance touches, and
  /// it can be evaluated ahead of the statement.
  std::vector<const Expr*> nodes;
  TypePtr type;
  std::vector<InstanceFunction> subscripts;
};

/// Finds the elements of each statement when they are first asked for.
class Elements {
 public:
  Elements(const Frame& frame, const std::vector<Cells>& cells) : frame_(frame), cells_(cells) {}

  /// Covers all of the statement's accesses, but for those to scalars that are not expanded.
  const std::vector<Element>& of(int statement);

 private:
  const Frame& frame_;
  const std::vector<Cells>& cells_;
  std::map<int, std::vector<Element>> found_;
};

}  // namespace polyplay::codegen
