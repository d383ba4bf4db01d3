// C's integer types, as the ranges of values that they hold.
#pragma once

#include <string>

#include "codegen/ir/ranges.h"
#include "program/type.h"

namespace polyplay::codegen {

struct IntegerType {
  int bits = 32;
  bool is_signed = true;
  std::string spelling = "int";

  /// `int` for a null type, or one that is not known.
  static IntegerType of(const TypePtr& type);
  TypePtr as_type() const;
  Interval values() const;
  bool same_as(const IntegerType& other) const { return bits == other.bits && is_signed == other.is_signed; }
};

}  // namespace polyplay::codegen
