// Which variables of plain code still matter at a point. Those that a loop or a branch also assigns become
// its iter_args and its results.
#pragma once

#include <set>

#include "codegen/ir/code.h"

namespace polyplay::codegen::to_mlir {

using Symbols = std::set<int>;

/// Turns the variables that may be read after the code into those that may be read from its start on.
void step_back(const Code& code, Symbols& live);
Symbols live_before(const std::vector<Code>& list, Symbols live);

/// The original code counts as assigning `by_original`.
Symbols assigned_in(const Code& code, const Symbols& by_original);

}  // namespace polyplay::codegen::to_mlir
