// What one statement of the scop form reads and writes, found from its "do".
//
// The answer always covers the truth. With the domain { S[i] : 0 <= i < n },
//     i > 0 && (A[i][k[i]] = x)       reads  { S[i] -> k[i] : i > 0 } and { S[i] -> x[] : i > 0 }
//                                     may write { S[i] -> A[i, j] : i > 0 }
#pragma once

#include <vector>

#include "model/scop.h"

namespace polyplay::given {

struct Touch {
  const Variable* variable = nullptr;
  bool writes = false;
  isl::map relation;  ///< Instance -> elements, in a space that has the variable's name.
  /// Each instance in the relation's domain touches its element, or a member of it.
  bool is_certain = true;
  bool is_whole = true;  ///< It is not only a member that is touched.
  bool is_affine = true;
  bool is_by_call = false;  ///< A function gets the address, and only perhaps reads or writes there.
  SourceRange range;
};

struct Touches {
  std::vector<Touch> named;
  const Expr* reads_anything = nullptr;  ///< A call that may read all that a pointer or a global leads to.
  const Expr* does_anything = nullptr;   ///< One that may write there too, or a volatile access.
  std::vector<Assumption> assumptions;   ///< That subscripts stay within their rows.
};

/// How many subscripts lead from the variable to an element.
size_t rank_of(const Variable& variable);

/// Throws Error for a statement that changes an iterator, a parameter or a pointer, or whose accesses cannot
/// be traced to a variable.
Touches touches_of(const Program& program, const Scop& scop, const Statement& statement, const Expr& action);

}  // namespace polyplay::given
