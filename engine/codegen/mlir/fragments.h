// Reads the C that the model supplies as text, such as `(long long)n * m` for a parameter, into a tree.
#pragma once

#include <optional>
#include <string>

#include "codegen/ir/value.h"

namespace polyplay::codegen::to_mlir {

/// Absent for anything but arithmetic on names, elements and calls.
std::optional<Value> parse_fragment(const std::string& text);

/// The arithmetic type of this spelling, or else the type as it is.
TypePtr resolved(const TypePtr& type);

}  // namespace polyplay::codegen::to_mlir
