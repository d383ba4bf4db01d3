#include "codegen/ir/integer_type.h"

namespace polyplay::codegen {

IntegerType IntegerType::of(const TypePtr& type) {
  if (!type || !type->is_integer()) return {};
  Type plain = *type;
  plain.is_const = plain.is_volatile = false;
  return {type->bits, type->is_signed, declare(plain, "")};
}

TypePtr IntegerType::as_type() const {
  return std::make_shared<Type>(
      Type{.kind = Type::kInteger, .bits = bits, .is_signed = is_signed, .spelling = spelling});
}

Interval IntegerType::values() const {
  if (bits > 100) return {is_signed ? -Interval::kUnbounded : 0, Interval::kUnbounded};
  if (!is_signed) return {0, (Wide{1} << bits) - 1};
  return {-(Wide{1} << (bits - 1)), (Wide{1} << (bits - 1)) - 1};
}

}  // namespace polyplay::codegen
