// What C's standard headers declare, for glibc on an LP64 target. The headers themselves are never read:
// a name is looked up here when the program has not declared it.
#pragma once

#include <span>
#include <string_view>

#include "program/program.h"

namespace polyplay::frontend {

struct LibraryFunction {
  TypePtr type;
  CallEffect effect = CallEffect::kAnything;
  bool returns = true;
  bool sets_errno = false;
};

/// Also by its name with `__builtin_` in front.
std::optional<LibraryFunction> library_function(std::string_view name);
/// Whether a function that the program declares with this type can be the library's, and not a namesake.
bool can_be(const LibraryFunction& known, const Type& declared);
TypePtr library_type(std::string_view name);
TypePtr library_variable(std::string_view name);
/// A macro such as `INT_MAX` or `M_PI`.
std::optional<Expr> library_constant(std::string_view name);
/// The header that declares the name; empty if none does.
std::string library_header(std::string_view name);

/// `min` and the like, which need no declaration: each name, and the rest of its `#define`.
std::span<const std::pair<const char*, const char*>> helper_macros();

/// As arguments of `-D`.
std::span<const std::string_view> predefined_macros();

}  // namespace polyplay::frontend
