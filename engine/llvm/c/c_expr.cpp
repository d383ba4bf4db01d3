// Builds and prints the trees of c_expr.h.
#include "llvm/c/c_expr.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace polyplay::ir {
namespace {

enum Precedence {
  kChoice,
  kLogicalOr,
  kLogicalAnd,
  kBitwise,
  kComparison,
  kShift,
  kSum,
  kProduct,
  kUnary,
  kPostfix,
};

bool is_one_of(std::string_view op, std::initializer_list<std::string_view> ops) {
  return std::find(ops.begin(), ops.end(), op) != ops.end();
}

Precedence precedence_of(const std::string& op) {
  if (is_one_of(op, {"*", "/", "%"})) return kProduct;
  if (is_one_of(op, {"+", "-"})) return kSum;
  if (is_one_of(op, {"<<", ">>"})) return kShift;
  if (is_one_of(op, {"&", "|", "^"})) return kBitwise;
  if (op == "&&") return kLogicalAnd;
  return op == "||" ? kLogicalOr : kComparison;
}

Precedence precedence_of(const Expr& expr) {
  switch (expr.kind) {
    case Expr::kBinary:
      return precedence_of(expr.text);
    case Expr::kConditional:
      return kChoice;
    case Expr::kPrefix:
    case Expr::kCast:
      return kUnary;
    default:
      return expr.value < 0 || expr.text.starts_with('-') ? kUnary : kPostfix;
  }
}

IntType promoted(IntType type) { return type.bits > 0 && type.bits < 32 ? kInt : type; }

IntType natural_type(Wide value) {
  if (value >= INT32_MIN && value <= INT32_MAX) return kInt;
  if (value >= INT64_MIN && value <= INT64_MAX) return kLong;
  return value > 0 && value <= UINT64_MAX ? IntType{64, true} : IntType{128, false};
}

ExprPtr make(Expr expr) { return std::make_shared<const Expr>(std::move(expr)); }

std::string integer_text(const Expr& expr, const Spelling& spelling) {
  const auto low = static_cast<std::uint64_t>(expr.value);
  if (expr.type.bits == 128) {
    const std::string cast = "((" + spelling.type(expr.type) + ")";
    if (natural_type(expr.value).bits < 128) return cast + spelling.text(*literal(expr.value)) + ")";
    const auto high = static_cast<std::uint64_t>(static_cast<UnsignedWide>(expr.value) >> 64);
    return cast + "((unsigned __int128)" + std::to_string(high) + "ull << 64 | " + std::to_string(low) +
           "ull))";
  }
  const std::string length = expr.type.bits < 64 ? "" : spelling.long_has_64_bits ? "L" : "LL";
  if (expr.type.is_unsigned) return std::to_string(low) + "u" + length;
  const auto value = static_cast<std::int64_t>(expr.value);
  // C has no negative literals, and the least value's negation does not fit its type.
  if (value == (expr.type.bits == 32 ? INT32_MIN : INT64_MIN))
    return "(" + std::to_string(value + 1) + " - 1)";
  return std::to_string(value) + (natural_type(value) == expr.type ? "" : length);
}

std::string operand_text(const Expr& expr, int least, const Spelling& spelling) {
  const std::string text = spelling.text(expr);
  return precedence_of(expr) < least ? "(" + text + ")" : text;
}

std::string binary_text(const Expr& expr, const Spelling& spelling) {
  const Precedence own = precedence_of(expr);
  int left = own;
  int right = own + 1;
  // Few readers know how these operators rank among the others.
  if (own == kBitwise || own == kShift) left = right = kUnary;
  if (own == kComparison) left = right;
  if (own == kLogicalOr && expr.operands[0]->text != "||") left = kBitwise;
  if (own == kLogicalOr) right = kBitwise;
  return operand_text(*expr.operands[0], left, spelling) + " " + expr.text + " " +
         operand_text(*expr.operands[1], right, spelling);
}

}  // namespace

IntType common_type(IntType a, IntType b) {
  if (a.bits == 0 || b.bits == 0) return {};
  a = promoted(a);
  b = promoted(b);
  if (a.bits != b.bits) return a.bits > b.bits ? a : b;
  return {a.bits, a.is_unsigned || b.is_unsigned};
}

ExprPtr atom(std::string text, IntType type) { return make({Expr::kAtom, std::move(text), {}, type}); }

ExprPtr variable_use(int variable, IntType type) { return make({Expr::kVariable, "", {}, type, variable}); }

ExprPtr literal(Wide value) { return make({Expr::kInteger, "", {}, natural_type(value), -1, value}); }

ExprPtr prefix(std::string op, ExprPtr operand, IntType type) {
  return make({Expr::kPrefix, std::move(op), {std::move(operand)}, type});
}

ExprPtr cast_to(IntType type, const ExprPtr& operand) {
  if (operand->type == type) return operand;
  if (operand->kind == Expr::kInteger) {
    const int spare = 128 - type.bits;
    const UnsignedWide top = static_cast<UnsignedWide>(operand->value) << spare;
    const Wide value = type.is_unsigned ? static_cast<Wide>(top >> spare) : static_cast<Wide>(top) >> spare;
    return make({Expr::kInteger, "", {}, promoted(type), -1, value});
  }
  if (operand->kind == Expr::kCast && operand->type.bits >= type.bits && operand->operands[0]->type.bits > 0)
    return cast_to(type, operand->operands[0]);
  return make({Expr::kCast, "", {operand}, type});
}

ExprPtr cast_to(std::string type, ExprPtr operand) {
  return make({Expr::kCast, std::move(type), {std::move(operand)}});
}

ExprPtr binary(std::string op, ExprPtr left, ExprPtr right) {
  const Precedence own = precedence_of(op);
  IntType type = own == kShift ? promoted(left->type) : common_type(left->type, right->type);
  if (own == kComparison || own == kLogicalAnd || own == kLogicalOr) type = kInt;
  return make({Expr::kBinary, std::move(op), {std::move(left), std::move(right)}, type});
}

ExprPtr conditional(ExprPtr condition, ExprPtr then, ExprPtr otherwise) {
  const IntType type = common_type(then->type, otherwise->type);
  return make({Expr::kConditional, "", {std::move(condition), std::move(then), std::move(otherwise)}, type});
}

ExprPtr subscript(ExprPtr array, ExprPtr index, IntType type) {
  return make({Expr::kSubscript, "", {std::move(array), std::move(index)}, type});
}

ExprPtr call_of(ExprPtr callee, std::vector<ExprPtr> arguments, IntType type) {
  arguments.insert(arguments.begin(), std::move(callee));
  return make({Expr::kCall, "", std::move(arguments), type});
}

bool is_truth_value(const Expr& expr) {
  if (expr.kind == Expr::kPrefix) return expr.text == "!";
  if (expr.kind != Expr::kBinary) return expr.type.bits == 1;
  const Precedence own = precedence_of(expr);
  return own == kComparison || own == kLogicalAnd || own == kLogicalOr;
}

void collect_variables(const Expr& expr, std::vector<int>& variables) {
  if (expr.kind == Expr::kVariable) variables.push_back(expr.variable);
  for (const ExprPtr& operand : expr.operands) collect_variables(*operand, variables);
}

std::string Spelling::type(IntType type) const {
  const std::string sign = type.is_unsigned ? "unsigned " : "";
  switch (type.bits) {
    case 1:
      return "_Bool";
    case 8:
      return type.is_unsigned ? "unsigned char" : "signed char";
    case 16:
      return sign + "short";
    case 32:
      return type.is_unsigned ? "unsigned" : "int";
    case 64:
      return sign + (long_has_64_bits ? "long" : "long long");
    default:
      return sign + "__int128";
  }
}

std::string Spelling::text(const Expr& expr) const {
  const auto operand = [&](std::size_t index, int least) {
    return operand_text(*expr.operands[index], least, *this);
  };
  switch (expr.kind) {
    case Expr::kAtom:
      return expr.text;
    case Expr::kVariable:
      return variables[expr.variable];
    case Expr::kInteger:
      return integer_text(expr, *this);
    case Expr::kPrefix: {
      const std::string inner = operand(0, kUnary);
      return expr.text == "-" && inner.starts_with('-') ? "-(" + inner + ")" : expr.text + inner;
    }
    case Expr::kCast:
      return "(" + (expr.text.empty() ? type(expr.type) : expr.text) + ")" + operand(0, kUnary);
    case Expr::kBinary:
      return binary_text(expr, *this);
    case Expr::kConditional:
      return operand(0, kLogicalOr) + " ? " + operand(1, kLogicalOr) + " : " + operand(2, kChoice);
    case Expr::kSubscript:
      return operand(0, kPostfix) + "[" + operand(1, kChoice) + "]";
    case Expr::kCall:
      break;
  }
  std::string result = operand(0, kPostfix) + "(";
  for (std::size_t k = 1; k < expr.operands.size(); k++) result += (k > 1 ? ", " : "") + operand(k, kChoice);
  return result + ")";
}

std::string Spelling::assignment(const Expr& target, const Expr& value) const {
  // An assignment converts between integer types by itself.
  if (value.kind == Expr::kCast && target.type.bits > 1 && value.type == target.type &&
      value.operands[0]->type.bits > 0)
    return assignment(target, *value.operands[0]);
  const std::string left = text(target);
  if (value.kind != Expr::kBinary || is_truth_value(value)) return left + " = " + text(value);
  for (const int side : {0, 1}) {
    if (side == 1 && !is_one_of(value.text, {"+", "*", "&", "|", "^"})) break;
    const Expr& operand = *value.operands[side];
    const ExprPtr& other = value.operands[1 - side];
    if (text(operand) == left) return left + " " + value.text + "= " + text(*other);
    // `x = (unsigned)x + y` is `x += (unsigned)y`, in which the engine can see a reduction.
    if (operand.kind == Expr::kCast && operand.type == value.type && is_one_of(value.text, {"+", "-", "*"}) &&
        value.type.is_unsigned && value.type.bits == target.type.bits && text(*operand.operands[0]) == left)
      return left + " " + value.text + "= " + text(*cast_to(value.type, other));
  }
  return left + " = " + text(value);
}

}  // namespace polyplay::ir
