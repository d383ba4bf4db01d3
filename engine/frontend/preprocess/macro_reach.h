// What a piece of text may name and assign in any compilation: each macro in it is followed through all of
// its definitions, whether this compilation obeys them or skips them.
#pragma once

#include <functional>
#include <set>
#include <span>

#include "frontend/preprocess/preprocessor.h"

namespace polyplay::frontend {

using Names = std::set<std::string_view>;

/// The identifiers in the tokens, in the bodies of the macros among them, and so on.
Names names_reached(const Preprocessed& text, std::span<const Token> tokens);

/// `names`, and the macros from which one of them can be reached.
Names names_leading_to(const Preprocessed& text, Names names);

struct NameUses {
  Names read;  ///< All that are reached.
  Names assigned;
  Names addressed;  ///< By `&`.
};

NameUses uses_reached(const Preprocessed& text, std::span<const Token> tokens);

/// Those of Preprocessed::written that lie in the range.
std::span<const Token> written_in(const Preprocessed& text, SourceRange range);

/// The name at `at` with its arguments, if a parenthesis follows it.
std::span<const Token> use_at(std::span<const Token> tokens, size_t at);

}  // namespace polyplay::frontend
