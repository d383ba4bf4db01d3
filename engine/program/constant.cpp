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

std::optional<Bits> apply(const std::string& op, long long a, long long b, const Type& type) {
  const auto x = static_cast<Bits>(a);
  const auto y = static_cast<Bits>(b);
  if (op == "+") return x + y;
  if (op == "-") return x - y;
  if (op == "*") return x * y;
  if (op == "&") return x & y;
  if (op == "|") return x | y;
  if (op == "^") return x ^ y;
  if (op == "==") return x == y;
  if (op == "!=") return x != y;
  if (op == "&&" || op == "||") return y != 0;
  if (op == "/" || op == "%") {
    if (b == 0 || (type.is_signed && a == INT64_MIN && b == -1)) return {};
    if (type.is_signed) return op == "/" ? a / b : a % b;
    return op == "/" ? x / y : x % y;
  }
  if (op == "<<" || op == ">>") {
    if (b < 0 || b >= type.bits) return {};
    if (op == "<<") return x << b;
    return type.is_signed ? static_cast<Bits>(a >> b) : x >> b;
  }
  const bool less = type.is_signed ? a < b : x < y;
  if (op == "<") return less;
  if (op == ">=") return !less;
  if (op == "<=") return less || a == b;
  if (op == ">") return !less && a != b;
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
      if (expr.text == "-") return -bits;
      if (expr.text == "~") return ~bits;
      return expr.text == "!" ? bits == 0 : bits;
    case Expr::kConditional:
      return constant_value(*expr.operands[bits ? 1 : 2]);
    case Expr::kBinary: {
      if (expr.text == (bits ? "||" : "&&")) return bits != 0;
      const auto second = constant_value(*expr.operands[1]);
      return second ? apply(expr.text, *first, *second, *expr.operands[0]->type) : std::nullopt;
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
