// What the `widths` pass is to C. In MLIR every term is an `index` of 64 bits, whose sums and products wrap
// round. So a term is right if its value fits, and that of each part that is compared or divided.
#pragma once

#include <optional>
#include <set>

#include "codegen/ir/code.h"

namespace polyplay::codegen::to_mlir {

/// `left predicate right`, with no term subtracted on either side.
struct Comparison {
  Term left;
  const char* predicate;
  Term right;
};

/// For a kNonNegative, a kZero or a kNonZero.
Comparison as_comparison(const Term& test);

bool fits_index(const Term& term, const Ranges& ranges);

/// The parameters that the guard must bound. Absent if nothing can overflow.
std::optional<std::set<int>> find_overflow(Nest& nest);

}  // namespace polyplay::codegen::to_mlir
