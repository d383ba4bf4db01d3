#include "codegen/print/values.h"

#include <algorithm>
#include <stdexcept>

namespace polyplay::codegen {

namespace {

constexpr size_t kConditionWidth = 94;

int binding_strength(const Value& value) {
  switch (value.kind) {
    case Value::kWritten:
      return precedence_of(*value.slot.expr);
    case Value::kUnary:
    case Value::kCast:
      return kUnary;
    case Value::kBinary:
      return precedence_of(value.op);
    case Value::kAssign:
      return kAssignment;
    case Value::kSelect:
      return kConditional;
    default:
      return value.precedence;
  }
}

bool is_connective(const Value& value) { return value.kind == Value::kBinary && is_logical(value.op); }

/// What the operands of `&&` and `||` need. An `&&` inside an `||` gets parentheses, as compilers advise.
int needed_in(const Value& connective, const Value& operand) {
  return operand.kind == Value::kBinary && operand.op == connective.op ? kLogicalOr : kEquality;
}

}  // namespace

std::string ValuePrinter::print(const Value& value, int needed) const {
  const std::string text = unparenthesised(value);
  return binding_strength(value) < needed ? "(" + text + ")" : text;
}

std::string ValuePrinter::condition(const Value& value, size_t column) const {
  std::string flat = print(value, kComma);
  if (!is_connective(value) || column + flat.size() <= kConditionWidth) return flat;
  std::string text;
  size_t width = column;
  for (const Value& operand : value.operands) {
    const int needed = needed_in(value, operand);
    std::string part = print(operand, needed);
    if (!text.empty()) {
      const bool breaks = width + part.size() > kConditionWidth;
      text.append(" ").append(spelling_of(value.op)).append(breaks ? "\n" + std::string(column, ' ') : " ");
      if (breaks) width = column;
    }
    width += part.size() + 4;
    if (is_connective(operand))
      part = binding_strength(operand) < needed ? "(" + condition(operand, column + 1) + ")"
                                                : condition(operand, column);
    text += part;
  }
  return text;
}

void ValuePrinter::add_replacements(const Value& written, Replacements& replacements) const {
  if (written.kind == Value::kWritten) {
    for (const Value& operand : written.operands) add_replacements(operand, replacements);
    return;
  }
  // In `a-i`, a minus sign at the start would merge with the author's.
  const int needed = written.slot.precedence;
  std::string text = print(written, needed);
  if (needed >= kMultiplicative && text.starts_with('-')) text = "(" + text + ")";
  replacements[written.slot.expr] = std::move(text);
}

std::string ValuePrinter::statement(const Body& body, const Code& instance) const {
  Replacements replacements;
  for (const Value& tree : instance.values) add_replacements(tree, replacements);
  if (instance.hoisted == 0) return to_c(sources_, body, replacements, instance.label_suffix);
  Body rest = body;
  rest.actions.erase(rest.actions.begin(),
                     rest.actions.begin() + static_cast<std::ptrdiff_t>(instance.hoisted));
  rest.is_simple = rest.actions.size() == 1 && rest.actions[0].kind != Action::kConstructs;
  return to_c(sources_, rest, replacements, instance.label_suffix);
}

std::string ValuePrinter::declarator(const Code& code, const std::string& name) const {
  if (!code.type_of) return polyplay::declare(*code.type, name);
  return "__typeof__(" + print(*code.type_of) + ")" + (name.empty() ? "" : " ") + name;
}

std::string ValuePrinter::operation(const Value& value) const {
  const int level = precedence_of(value.op);
  const std::string between = " " + std::string(spelling_of(value.op)) + " ";
  if (is_connective(value)) {
    std::string text;
    for (const Value& operand : value.operands)
      text += (text.empty() ? "" : between) + print(operand, needed_in(value, operand));
    return text;
  }
  // Compilers warn of most operators that bind more loosely than a sum, when one stands inside another.
  const int least = is_comparison(value.op) ? kAdditive : level < kAdditive ? kUnary : level;
  return print(value.operands[0], least) + between + print(value.operands[1], std::max(least, level + 1));
}

std::string ValuePrinter::unparenthesised(const Value& value) const {
  const auto at = [&](size_t k, int needed) { return print(value.operands[k], needed); };
  switch (value.kind) {
    case Value::kWritten: {
      Replacements replacements;
      add_replacements(value, replacements);
      const Expr& expr = without_conversions(*value.slot.expr);
      return value.slot.is_verbatim && expr.spelled ? as_written(sources_, expr, replacements)
                                                    : to_c(expr, replacements);
    }
    case Value::kIndex:
      throw std::logic_error("a term has no type");
    case Value::kSymbol:
      return names_.at(value.symbol);
    case Value::kUnary: {
      const std::string operand = at(0, kUnary);
      const std::string op(spelling_of(value.op));
      return op + (operand.starts_with(op) && op != "*" ? "(" + operand + ")" : operand);
    }
    case Value::kBinary:
      return operation(value);
    case Value::kAssign:
      return at(0, kUnary) + " " + std::string(spelling_of(value.op)) + "= " + at(1, kAssignment);
    case Value::kSelect:
      return at(0, kLogicalOr) + " ? " +
             at(1, value.operands[1].kind == Value::kSelect ? kLogicalOr : kAssignment) + " : " +
             at(2, kConditional);
    case Value::kCast:
      return "(" + polyplay::declare(*value.type, "") + ")" + at(0, kUnary);
    case Value::kSubscript:
      return at(0, kPostfix) + "[" + at(1, kComma) + "]";
    case Value::kCall: {
      std::string text = value.text + "(";
      for (size_t k = 0; k < value.operands.size(); ++k) text += (k > 0 ? ", " : "") + at(k, kAssignment);
      return text + ")";
    }
    default:
      return value.text;
  }
}

}  // namespace polyplay::codegen
