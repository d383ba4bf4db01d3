// Reads MLIR's types, affine maps and integer sets, also by way of their aliases.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "frontend/mlir/cursor.h"
#include "program/mlir.h"

namespace polyplay::mlir {

/// An `affine_map` or an `affine_set`. Its formulas name the dimensions and then the symbols by position.
struct AffineMap {
  size_t dimensions = 0;
  size_t symbols = 0;
  std::vector<Formula> formulas;
  std::vector<bool> is_equality;  ///< For each formula of a set.
};

/// `leaf` reads a name, or throws.
Formula parse_formula(Cursor& cursor, const std::function<Formula()>& leaf);

class Attributes {
 public:
  explicit Attributes(std::string_view file) : file_(file) {}

  /// Reads `#name = …` or `!name = …`. Its value is looked into when it is used.
  void define_alias(Cursor& cursor);
  ValueType type(Cursor& cursor, int depth = 0) const;
  /// One type, or a list in parentheses.
  std::vector<ValueType> types(Cursor& cursor) const;
  /// `keyword` is "affine_map" or "affine_set".
  AffineMap map(Cursor& cursor, std::string_view keyword) const;

 private:
  /// A cursor on what the next word stands for, if that is an alias. The word is then taken.
  std::optional<Cursor> expand(Cursor& cursor) const;
  /// Reads `4x?x` and the type after it, from just after the `<`.
  ValueType element_after_shape(Cursor& inside, std::vector<long long>& shape, int depth) const;
  void read_memref(Cursor inside, ValueType& memref, int depth) const;
  bool read_layout(Cursor& inside, ValueType& memref) const;

  std::string_view file_;
  std::map<std::string, SourceRange, std::less<>> aliases_;
};

ValueType index_type();
ValueType boolean_type();

}  // namespace polyplay::mlir
