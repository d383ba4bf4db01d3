// Expressions printed as C. Reading the text back gives the same tree.
#include "program/expr.h"

#include <cstdint>

#include "program/operators.h"

namespace polyplay {
namespace {

struct Printed {
  std::string text;
  int precedence = kPostfix;
};

Printed print(const Expr& expr);

std::string operand(const Expr& expr, int at_least) {
  Printed printed = print(expr);
  return printed.precedence >= at_least ? std::move(printed.text) : "(" + printed.text + ")";
}

Printed print_integer(const Expr& expr) {
  const bool wide = expr.type && expr.type->bits > 32;
  if (expr.type && !expr.type->is_signed && expr.type->bits >= 32) {
    return {std::to_string(static_cast<unsigned long long>(expr.value)) + (wide ? "UL" : "U")};
  }
  const std::string suffix = wide ? "L" : "";
  // The least value has no literal: its negation does not fit the type.
  if (expr.value == (wide ? INT64_MIN : INT32_MIN))
    return {"(" + std::to_string(expr.value + 1) + suffix + " - 1)"};
  return {std::to_string(expr.value) + suffix, expr.value < 0 ? kUnary : kPostfix};
}

Printed print_prefix(const std::string& op, const Expr& argument) {
  const std::string text = operand(argument, kUnary);
  const bool would_merge = !text.empty() && text.front() == op.back() && op != "*" && op != "!";
  return {op + (would_merge ? " " : "") + text, kUnary};
}

Printed print_binary(const Expr& expr) {
  const int level = expr.text == "," ? kComma : binary_precedence(expr.text);
  return {operand(*expr.operands[0], level) + (level == kComma ? "" : " ") + expr.text + " " +
              operand(*expr.operands[1], level + 1),
          level};
}

Printed print_member(const Expr& expr) {
  const Expr& whole = *expr.operands[0];
  if (whole.kind == Expr::kUnary && whole.text == "*") {
    return {operand(*whole.operands[0], kPostfix) + "->" + expr.text};
  }
  return {operand(whole, kPostfix) + "." + expr.text};
}

Printed print_call(const Expr& expr) {
  std::string text = operand(*expr.operands[0], kPostfix) + "(";
  for (size_t k = 1; k < expr.operands.size(); ++k) {
    text += (k > 1 ? ", " : "") + operand(*expr.operands[k], kAssignment);
  }
  return {text + ")"};
}

Printed print_initializer(const Expr& expr) {
  std::string text;
  size_t next = 0;
  for (const char c : expr.text) {
    text += c == '@' ? operand(*expr.operands.at(next++), kAssignment) : std::string(1, c);
  }
  return {text};
}

Printed print(const Expr& expr) {
  const auto at = [&](int k, int at_least) { return operand(*expr.operands[k], at_least); };
  switch (expr.kind) {
    case Expr::kInteger:
      return print_integer(expr);
    case Expr::kVariable:
      return {expr.variable->name};
    case Expr::kUnary:
      return print_prefix(expr.text, *expr.operands[0]);
    case Expr::kBinary:
      return print_binary(expr);
    case Expr::kAssign:
      return {at(0, kUnary) + " " + expr.text + " " + at(1, kAssignment), kAssignment};
    case Expr::kIncrement:
      return expr.postfix ? Printed{at(0, kPostfix) + expr.text} : print_prefix(expr.text, *expr.operands[0]);
    case Expr::kConditional:
      return {at(0, kLogicalOr) + " ? " + at(1, kAssignment) + " : " + at(2, kConditional), kConditional};
    case Expr::kCast:
      if (expr.implicit) return print(*expr.operands[0]);
      return {"(" + declare(*expr.type, "") + ")" + at(0, kUnary), kUnary};
    case Expr::kSubscript:
      return {at(0, kPostfix) + "[" + at(1, kComma) + "]"};
    case Expr::kMember:
      return print_member(expr);
    case Expr::kCall:
      return print_call(expr);
    case Expr::kSizeOf:
      return {"sizeof(" + declare(*expr.operand_type, "") + ")", kUnary};
    case Expr::kInitializer:
      return print_initializer(expr);
    default:
      return {expr.text};
  }
}

}  // namespace

std::string to_c(const Expr& expr) { return print(expr).text; }

}  // namespace polyplay
