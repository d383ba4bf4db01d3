// What each function may do to memory, from the library's tables, attributes, `--pure`, or its body.
#pragma once

#include "frontend/c/parse.h"

namespace polyplay::frontend {

/// Fills Program::calls, and ends each block with kUnreachable after a call that never returns.
void find_call_effects(Program& program, const Parsed& parsed, const ReadOptions& options);

}  // namespace polyplay::frontend
