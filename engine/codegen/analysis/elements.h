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
  int array = 0;                        ///< Index in Scop::arrays.
  const BufferLayout* cells = nullptr;  ///< The buffer that it is in, whose cells then count as the elements.
  isl::map relation;                    ///< Instance -> all that it may be.
  bool reads = false;
  bool writes = false;
  int access = 0;  ///< One of its accesses, as an index in Statement::accesses.

  /// Empty unless a variable can stand in for it: it is one number, which each instance touches, and
  /// it can be evaluated ahead of the statement.
  std::vector<const Expr*> nodes;
  TypePtr type;
  std::vector<InstanceFunction> subscripts;  ///< In a buffer, Code::cells has its position instead.
};

/// Finds the elements of each statement when they are first asked for.
class Elements {
 public:
  Elements(const Frame& frame, const std::vector<BufferLayout>& cells) : frame_(frame), cells_(cells) {}

  /// Covers all of the statement's accesses, but for those to scalars that are plain variables.
  const std::vector<Element>& of(const Code& instance);

 private:
  const Frame& frame_;
  const std::vector<BufferLayout>& cells_;
  std::map<std::pair<int, const Leaf*>, std::vector<Element>> found_;
};

}  // namespace polyplay::codegen
