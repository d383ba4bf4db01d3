// Applies steps to a draft, and turns the last draft into a schedule. Neither judges legality.
#pragma once

#include "transform/draft.h"

namespace polyplay::transform {

/// Checks the step's form, and applies it. Returns the steps that it stands for: itself, except for `auto`.
Script apply_step(Draft& draft, const Step& step);

/// The schedule with its AST options. Throws Error for an unrolling or a coalescing that the final loops
/// do not allow.
Schedule finish(const Draft& draft);

}  // namespace polyplay::transform
