// Reading and rewriting one statement instance, between the passes `statements` and `bind`.
#pragma once

#include "codegen/ir/code.h"

namespace polyplay::codegen {

/// What the instance has for the variable: its value, the place where it is kept, or else its name.
Value place_of(const Code& instance, const Variable& variable);

/// Makes the instance use `memory` wherever it names the variable.
void keep_in(Code& instance, const Variable& variable, Value memory);

/// What now stands where `expr` stood, as an expression that means the same outside the instance.
Value part_of(const Code& instance, const Expr* expr);

/// Puts `value` where each of these nodes stood, unless it has gone with a larger one.
void replace_parts(Code& instance, const std::vector<const Expr*>& nodes, const Value& value);

/// Puts each place where its variable is named. A constant that a subscript adds to an index is folded into
/// it, so that with `i + 1` for `i`, `A[i - 1]` is `A[i]`.
void put_in_place(Value& value, const std::vector<Place>& places);

/// Puts `term` in place of an integer symbol, in the instance's iterators and all of its values.
void substitute(Code& instance, int symbol, const Term& term);

}  // namespace polyplay::codegen
