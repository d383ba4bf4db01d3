// Expressions printed as C. Reading the text back gives the same tree.
#include "program/expr.h"

#include <cstdint>

namespace polyplay {
namespace {

std::string integer_text(const Expr& expr) {
  const bool wide = expr.type && expr.type->bits > 32;
  if (expr.type && !expr.type->is_signed && expr.type->bits >= 32) {
    return std::to_string(static_cast<unsigned long long>(expr.value)) + (wide ? "UL" : "U");
  }
  const std::string suffix = wide ? "L" : "";
  // The least value has no literal: its negation does not fit the type.
  if (expr.value == (wide ? INT64_MIN : INT32_MIN))
    return "(" + std::to_string(expr.value + 1) + suffix + " - 1)";
  return std::to_string(expr.value) + suffix;
}

class ExprPrinter {
 public:
  explicit ExprPrinter(const Replacements& replacements) : replacements_(replacements) {}

  /// In parentheses if it binds more loosely than `at_least`.
  std::string operand(const Expr& expr, int at_least) const {
    if (const auto found = replacements_.find(&expr); found != replacements_.end()) return found->second;
    if (expr.kind == Expr::kCast && expr.implicit) return operand(*expr.operands[0], at_least);
    return precedence_of(expr) >= at_least ? print(expr) : "(" + print(expr) + ")";
  }

 private:
  std::string prefix(const std::string& op, const Expr& argument) const {
    const std::string text = operand(argument, kUnary);
    const bool would_merge = !text.empty() && text.front() == op.back() && op != "*" && op != "!";
    return op + (would_merge ? " " : "") + text;
  }

  std::string member(const Expr& expr) const {
    const Expr& whole = *expr.operands[0];
    if (whole.op == Op::kDereference && !replacements_.contains(&whole))
      return operand(*whole.operands[0], kPostfix) + "->" + expr.text;
    return operand(whole, kPostfix) + "." + expr.text;
  }

  std::string call(const Expr& expr) const {
    std::string text = operand(*expr.operands[0], kPostfix) + "(";
    for (size_t k = 1; k < expr.operands.size(); ++k) {
      text += (k > 1 ? ", " : "") + operand(*expr.operands[k], kAssignment);
    }
    return text + ")";
  }

  std::string filled(const std::string& form, const std::vector<ExprPtr>& parts) const {
    std::string text;
    size_t next = 0;
    for (size_t at = 0; at < form.size(); ++at) {
      // What stands first is the object that the rest selects from.
      text += form[at] == '@' && next < parts.size()
                  ? operand(*parts[next++], at == 0 ? kPostfix : kAssignment)
                  : std::string(1, form[at]);
    }
    return text;
  }

  std::string print(const Expr& expr) const {
    const auto at = [&](int k, int at_least) { return operand(*expr.operands[k], at_least); };
    const std::string op(spelling_of(expr.op));
    if (!expr.form.empty() && !replacements_.contains(expr.reference)) return filled(expr.form, expr.shown);
    switch (expr.kind) {
      case Expr::kInteger:
        return integer_text(expr);
      case Expr::kVariable:
        return expr.variable->stand_in && !expr.variable->is_reference() ? expr.variable->stand_in->value
                                                                         : expr.variable->name;
      case Expr::kUnary:
        return prefix(op, *expr.operands[0]);
      case Expr::kBinary:
        return at(0, precedence_of(expr)) + (expr.op == Op::kComma ? "" : " ") + op + " " +
               at(1, precedence_of(expr) + 1);
      case Expr::kAssign:
        return at(0, kUnary) + " " + op + "= " + at(1, kAssignment);
      case Expr::kIncrement:
        return expr.postfix ? at(0, kPostfix) + op + op : prefix(op + op, *expr.operands[0]);
      case Expr::kConditional:
        return at(0, kLogicalOr) + " ? " + at(1, kAssignment) + " : " + at(2, kConditional);
      case Expr::kCast:
        return "(" + declare(*expr.type, "") + ")" + at(0, kUnary);
      case Expr::kSubscript:
        return at(0, kPostfix) + "[" + at(1, kComma) + "]";
      case Expr::kMember:
        return member(expr);
      case Expr::kCall:
        return call(expr);
      case Expr::kSizeOf:
        return "sizeof(" + declare(*expr.operand_type, "") + ")";
      case Expr::kInitializer:
        return filled(expr.text, expr.operands);
      default:
        return expr.text;
    }
  }

  const Replacements& replacements_;
};

}  // namespace

int precedence_of(const Expr& expr) {
  if (!expr.form.empty()) return kPostfix;
  switch (expr.kind) {
    case Expr::kInteger:
      return expr.value < 0 && integer_text(expr).starts_with('-') ? kUnary : kPostfix;
    case Expr::kUnary:
    case Expr::kBinary:
      return precedence_of(expr.op);
    case Expr::kAssign:
      return kAssignment;
    case Expr::kIncrement:
      return expr.postfix ? kPostfix : kUnary;
    case Expr::kConditional:
      return kConditional;
    case Expr::kCast:
      return expr.implicit ? precedence_of(*expr.operands[0]) : kUnary;
    case Expr::kSizeOf:
      return kUnary;
    default:
      return kPostfix;
  }
}

std::string to_c(const Expr& expr, const Replacements& replacements) {
  return ExprPrinter(replacements).operand(expr, kComma);
}

}  // namespace polyplay
