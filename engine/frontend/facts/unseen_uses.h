// Marks the variables that another compilation of the file may read or change where this one does not:
// those that are named under an `#if`, or by a macro that an `#if` or `-D` defines.
//
//     for (i = 0; i < n; i++) …
//     LOG(i);                        nothing here, but with -DDEBUG it reads i
#pragma once

#include <vector>

#include "frontend/preprocess/preprocessor.h"

namespace polyplay::frontend {

/// `is_open` says for each of the text's conditionals whether it could come out otherwise.
void mark_unseen_uses(Program& program, const Preprocessed& text, const std::vector<bool>& is_open);

}  // namespace polyplay::frontend
