#include "program/operators.h"

#include <iterator>

namespace polyplay {
namespace {

struct OperatorRow {
  std::string_view spelling;
  int precedence = 0;
};

/// In the order of Op.
// clang-format off
constexpr OperatorRow kOperatorRows[] = {
    {"", 0}, {"+", kAdditive}, {"-", kAdditive}, {"*", kMultiplicative}, {"/", kMultiplicative},
    {"%", kMultiplicative}, {"<<", kBitShift}, {">>", kBitShift}, {"<", kRelational}, {">", kRelational},
    {"<=", kRelational}, {">=", kRelational}, {"==", kEquality}, {"!=", kEquality}, {"&", kBitwiseAnd},
    {"^", kBitwiseXor}, {"|", kBitwiseOr}, {"&&", kLogicalAnd}, {"||", kLogicalOr}, {",", kComma},
    {"+", kUnary}, {"-", kUnary}, {"!", kUnary}, {"~", kUnary}, {"*", kUnary}, {"&", kUnary}};
// clang-format on
static_assert(std::size(kOperatorRows) == static_cast<size_t>(Op::kAddressOf) + 1);

Op operator_among(Op first, Op last, std::string_view text) {
  for (auto k = static_cast<int>(first); k <= static_cast<int>(last); ++k) {
    if (kOperatorRows[k].spelling == text) return static_cast<Op>(k);
  }
  return Op::kNone;
}

}  // namespace

std::string_view spelling_of(Op op) { return kOperatorRows[static_cast<int>(op)].spelling; }

int precedence_of(Op op) { return kOperatorRows[static_cast<int>(op)].precedence; }

Op binary_operator(std::string_view text) { return operator_among(Op::kAdd, Op::kComma, text); }

Op unary_operator(std::string_view text) { return operator_among(Op::kPlus, Op::kAddressOf, text); }

}  // namespace polyplay
