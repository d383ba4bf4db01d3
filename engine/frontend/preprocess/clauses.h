// OpenMP and OpenACC directives: the words after `#pragma` in, what they say of their statement out.
//
// A loop that makes its own team, or runs in lanes, means what the same loop means on one thread, provided
// that nothing can tell its private copies from the originals. So new code may replace it, and print the
// directive again. Every other construct works with threads or devices that a region cannot see.
#pragma once

#include <functional>
#include <span>

#include "frontend/preprocess/preprocessor.h"

namespace polyplay::frontend {

/// Whether the words start with `omp` or `acc`.
bool is_directive_for_threads(std::span<const Token> words);

/// kHint, kBinding or kBarrier.
Directive::Kind classify_directive(std::span<const Token> words);

/// Whether a macro stands in the directive where it could change more than a number.
bool hides_clauses(std::span<const Token> words, const Preprocessed& text);

/// Gives the variable that a name stands for at the directive, or null.
using FindVariable = std::function<const Variable*(std::string_view)>;

/// Takes any pragma. No words at all stand for text whose meaning is not known.
Pragma read_pragma(std::span<const Token> words, const Preprocessed& text, const FindVariable& find);

}  // namespace polyplay::frontend
