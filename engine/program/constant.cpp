// Integer constant expressions, evaluated in their own types.
#include <cstdint>

#include "program/expr.h"

namespace polyplay {
namespace {

using Bits = unsigned long long;

long long fit(Bits value, const Type& type) {
  if (type.kind == Type::kBool) return value != 0;
  const int spare = 64 - type.bits;
  return type.is_signed ? static_cast<long long>(value << spare) >> spare
                        : static_cast<long long>(value << spare >> spare);
}

std::optional<Bits> apply(Op op, long long a, long long b, const Type& type) {
  const auto x = static_cast<Bits>(a);
  const auto y = static_cast<Bits>(b);
  if (op == Op::kAdd) return x + y;
  if (op == Op::kSubtract) return x - y;
  if (op == Op::kMultiply) return x * y;
  if (op == Op::kBitAnd) return x & y;
  if (op == Op::kBitOr) return x | y;
  if (op == Op::kBitXor) return x ^ y;
  if (op == Op::kEqual) return x == y;
  if (op == Op::kNotEqual) return x != y;
  if (op == Op::kAnd || op == Op::kOr) return y != 0;
  if (op == Op::kDivide || op == Op::kRemainder) {
    if (b == 0 || (type.is_signed && a == INT64_MIN && b == -1)) return {};
    if (type.is_signed) return op == Op::kDivide ? a / b : a % b;
    return op == Op::kDivide ? x / y : x % y;
  }
  if (op == Op::kShiftLeft || op == Op::kShiftRight) {
    if (b < 0 || b >= type.bits) return {};
    if (op == Op::kShiftLeft) return x << b;
    return type.is_signed ? static_cast<Bits>(a >> b) : x >> b;
  }
  const bool less = type.is_signed ? a < b : x < y;
  if (op == Op::kLess) return less;
  if (op == Op::kGreaterEqual) return !less;
  if (op == Op::kLessEqual) return less || a == b;
  if (op == Op::kGreater) return !less && a != b;
  return {};
}

std::optional<Bits> evaluate(const Expr& expr) {
  if (expr.kind == Expr::kInteger) return expr.value;
  if (expr.operands.empty()) return {};
  const auto first = constant_value(*expr.operands[0]);
  if (!first) return {};
  const auto bits = static_cast<Bits>(*first);
  switch (expr.kind) {
    case Expr::kCast:
      return bits;
    case Expr::kUnary:
      if (expr.op == Op::kNegate) return -bits;
      if (expr.op == Op::kComplement) return ~bits;
      return expr.op == Op::kNot ? bits == 0 : bits;
    case Expr::kConditional:
      return constant_value(*expr.operands[bits ? 1 : 2]);
    case Expr::kBinary: {
      if (expr.op == (bits ? Op::kOr : Op::kAnd)) return bits != 0;
      const auto second = constant_value(*expr.operands[1]);
      return second ? apply(expr.op, *first, *second, *expr.operands[0]->type) : std::nullopt;
    }
    default:
      return {};
  }
}

}  // namespace

std::optional<long long> constant_value(const Expr& expr) {
  if (!expr.type->is_integer() || expr.type->bits > 64) return {};
  const auto value = evaluate(expr);
  if (!value) return {};
  return fit(*value, *expr.type);
}

}  // namespace polyplay
