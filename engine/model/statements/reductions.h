// Which statements are reductions: updates of one element that give the same value in any order.
//
// Integer updates must commute exactly, in arithmetic modulo the target's size. Floating-point updates must
// commute but for rounding and the sign of zero, also where infinities and NaNs take part.
#pragma once

#include <optional>

#include "model/scop.h"

namespace polyplay::model {

/// `effect` is all that the statement does. Its accesses must be complete.
std::optional<Reduction> find_reduction(const Program& program, const Expr& effect,
                                        const Statement& statement);

}  // namespace polyplay::model
