// What a pragma means to a tool that rewrites the loops round it.
#pragma once

#include "frontend/preprocessor.h"

namespace polyplay::frontend {

/// `words` are the tokens after `#pragma`.
Directive::Kind classify_pragma(std::span<const Token> words);

/// Whether it may move the members of structures, as `pack` does.
bool changes_layout(std::span<const Token> words);

/// Fills `text.marks`, and takes each `_Pragma("…")` out of the tokens.
void collect_marks(Preprocessed& text, int c_file);

}  // namespace polyplay::frontend
