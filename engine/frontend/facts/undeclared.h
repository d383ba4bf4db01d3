// Names that a function uses and nothing declares. Each is a slip or comes from an absent header, where it
// may be a macro such as `n + 1`, and not the variable that the model takes it for.
#pragma once

#include "frontend/frontend.h"

namespace polyplay::frontend {

/// Warns of each such name in a site, and adds the facts that test the guess when the output is compiled.
void guard_undeclared_names(Program& program, const ReadOptions& options);

}  // namespace polyplay::frontend
