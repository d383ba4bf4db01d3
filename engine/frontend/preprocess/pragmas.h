// What a pragma means to a tool that rewrites the loops round it.
#pragma once

#include <span>

#include "frontend/preprocess/preprocessor.h"

namespace polyplay::frontend {

/// `words` are the tokens after `#pragma`.
Directive::Kind classify_pragma(std::span<const Token> words);

/// The same for a conditional that holds these pragmas and nothing else.
Directive::Kind classify_choice(const std::vector<Tokens>& pragmas, const Conditional& conditional);

/// Fills `text.marks`, and takes each `_Pragma("…")` out of the tokens.
void collect_marks(Preprocessed& text, int c_file);

/// Obeys the pragmas that speak of globals: `omp threadprivate`, `weak` and `redefine_extname`.
void apply_pragmas_to_globals(const Preprocessed& text, Program& program);

}  // namespace polyplay::frontend
