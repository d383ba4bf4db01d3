// The arithmetic that one instance of a statement does.
#pragma once

#include <optional>

#include "model/scop.h"

namespace polyplay {

/// Its floating-point additions, subtractions, multiplications and divisions. Absent where that depends on
/// data, as for a box or under `?:`, and where the statement has no expression.
std::optional<int> operations_of(const Statement& statement);

}  // namespace polyplay
