// A number or a character constant, to its type and value (C11 6.4.4).
#pragma once

#include "frontend/preprocess/lexer.h"
#include "program/expr.h"

namespace polyplay::frontend {

/// A kInteger or a kFloating. Throws Error for a malformed one.
Expr read_literal(const Token& token);

}  // namespace polyplay::frontend
