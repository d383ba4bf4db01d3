// The condition of an `#if`, after macro expansion, to its truth.
#pragma once

#include "frontend/preprocess/lexer.h"

namespace polyplay::frontend {

/// Computes in 64 bits, as C11 6.10.1 says. A name is 0 unless it is one of the library's constants.
bool evaluate_condition(const Tokens& tokens, SourceRange directive);

}  // namespace polyplay::frontend
