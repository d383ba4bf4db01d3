// A JSON value in, the piece of C that it holds out, checked so that it cannot reach beyond its place.
//
// The check is on tokens: brackets balance, and there is no semicolon, directive, comment or statement.
// The C parser then finds whatever else is wrong, in the very place where the piece is printed.
#pragma once

#include <set>

#include "frontend/json/json_value.h"

namespace polyplay::frontend {

struct Piece {
  enum Kind { kExpression, kType, kParameter, kDeclaration };

  std::string text;
  /// How tightly its loosest operator binds, as a Precedence.
  int precedence = 0;
  size_t name_offset = 0;        ///< In a type: where a declaration puts its name.
  std::set<std::string> names;   ///< Its identifiers.
  std::set<std::string> called;  ///< Those before a `(`.
};

Piece checked_piece(const JsonValue& value, Piece::Kind kind);
const std::string& checked_name(const JsonValue& value);
bool is_c_name(std::string_view text);

}  // namespace polyplay::frontend
