// The loop IR as lines of C. Every decision has been made by then: this only lays them out.
#pragma once

#include "codegen/frame.h"
#include "codegen/print/passage.h"

namespace polyplay::codegen {

/// The nest must have been through all passes. `fallback` is what a kFallback stands for.
Passage print_c(const Frame& frame, const Nest& nest, const Passage& fallback);

/// The `#define` of a helper, without its line end.
std::string definition_of(Helper helper, const Frame& frame);

}  // namespace polyplay::codegen
