// C's operators: how they are spelled and how tightly they bind, for the parsers and the printers.
#pragma once

#include <string_view>

namespace polyplay {

/// Loosest first.
enum Precedence {
  kComma = 1,
  kAssignment,
  kConditional,
  kLogicalOr,
  kLogicalAnd,
  kBitwiseOr,
  kBitwiseXor,
  kBitwiseAnd,
  kEquality,
  kRelational,
  kBitShift,
  kAdditive,
  kMultiplicative,
  kUnary,
  kPostfix,
};

enum class Op {
  kNone,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kShiftLeft,
  kShiftRight,
  kLess,
  kGreater,
  kLessEqual,
  kGreaterEqual,
  kEqual,
  kNotEqual,
  kBitAnd,
  kBitXor,
  kBitOr,
  kAnd,
  kOr,
  kComma,
  kPlus,
  kNegate,
  kNot,
  kComplement,
  kDereference,
  kAddressOf,
};

/// Empty for kNone.
std::string_view spelling_of(Op op);
/// 0 for kNone.
int precedence_of(Op op);

/// kNone if the text is no such operator.
Op binary_operator(std::string_view text);
Op unary_operator(std::string_view text);

inline bool is_comparison(Op op) {
  return precedence_of(op) == kEquality || precedence_of(op) == kRelational;
}
inline bool is_logical(Op op) { return op == Op::kAnd || op == Op::kOr; }

/// From kLogicalOr up for a binary operator, else 0. The comma and assignments count as none.
inline int binary_precedence(std::string_view op) {
  return op == "," ? 0 : precedence_of(binary_operator(op));
}
inline bool is_comparison(std::string_view op) { return is_comparison(binary_operator(op)); }

}  // namespace polyplay
