// Gives every term a C type in which it cannot overflow, and so turns bounds and tests into expressions.
//
// A loop that stands for a source variable keeps that variable's type if the ranges show that it fits, even
// one step past the end. Other loops count in `int` if they are short, and else in the wide type.
#pragma once

#include <optional>
#include <set>

#include "codegen/frame.h"

namespace polyplay::codegen {

/// If something may overflow even the wide type, returns the symbols of the parameters that the code computes
/// with. The nest is then of no use.
std::optional<std::set<int>> choose_widths(const Frame& frame, Nest& nest);

}  // namespace polyplay::codegen
