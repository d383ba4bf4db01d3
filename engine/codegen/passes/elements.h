// The array elements that a statement touches, and the places in its text that name each.
//
// In `C[i][j] = C[i][j] + (p ? A[i][j] : 0)`, a variable could stand in for both of `C[i][j]`. None can for
// `A[i][j]`, which may not exist where `p` is false.
#pragma once

#include <vector>

#include "codegen/passes/cells.h"

namespace polyplay::codegen {

/// Part of a statement's text.
struct TextSpan {
  int begin = 0;
  int end = 0;
};

struct Element {
  int array = 0;                 ///< Index in Scop::arrays.
  const Cells* cells = nullptr;  ///< For an expanded scalar, whose cells are the elements.
  isl::map relation;             ///< Instance -> all that it may be.
  bool reads = false;
  bool writes = false;

  /// Empty unless a variable can stand in for it: it is one number, which each instance touches, and
  /// its text can be evaluated ahead of the statement.
  std::vector<TextSpan> spans;
  TypePtr type;
  std::vector<InstanceFunction> subscripts;
};

/// Covers all of the statement's accesses, but for those to scalars that are not expanded.
std::vector<Element> elements_of(const Frame& frame, const std::vector<Cells>& cells, int statement);

}  // namespace polyplay::codegen
