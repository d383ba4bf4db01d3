#include "codegen/ir/value.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "frontend/words.h"

namespace polyplay::codegen {

namespace {

/// A braced list would copy each tree.
template <class... Operands>
Value operation(Value::Kind kind, Op op, Operands&&... operands) {
  Value value{kind, op};
  value.operands.reserve(sizeof...(operands));
  (value.operands.push_back(std::forward<Operands>(operands)), ...);
  return value;
}

}  // namespace

void Value::become(Value other) {
  other.slot = slot;
  *this = std::move(other);
}

Value index(Term term, TypePtr type) {
  return {.kind = Value::kIndex, .type = std::move(type), .term = std::move(term)};
}

Value declared(int symbol, TypePtr type) {
  return {.kind = Value::kSymbol, .type = std::move(type), .symbol = symbol};
}

Value named(std::string name) { return {.kind = Value::kName, .text = std::move(name)}; }

Value number(std::string literal) {
  const int precedence = literal.starts_with('-') ? kUnary : kPostfix;
  return {.kind = Value::kNumber, .text = std::move(literal), .precedence = precedence};
}

Value fragment(std::string text) {
  if (names_in(text).contains(text)) return named(std::move(text));
  return {.kind = Value::kText, .text = std::move(text), .precedence = kAssignment};
}

Value unary(Op op, Value operand) { return operation(Value::kUnary, op, std::move(operand)); }

Value binary(Value left, Op op, Value right) {
  return operation(Value::kBinary, op, std::move(left), std::move(right));
}

Value logical(Op op, std::vector<Value> operands) {
  Value all{Value::kBinary, op};
  for (Value& operand : operands) {
    if (operand.kind == Value::kBinary && operand.op == op) {
      std::ranges::move(operand.operands, std::back_inserter(all.operands));
    } else {
      all.operands.push_back(std::move(operand));
    }
  }
  if (all.operands.size() == 1) return std::move(all.operands[0]);
  return all;
}

Value assignment(Value target, Value value, Op op) {
  return operation(Value::kAssign, op, std::move(target), std::move(value));
}

Value selection(Value condition, Value then, Value otherwise) {
  return operation(Value::kSelect, Op::kNone, std::move(condition), std::move(then), std::move(otherwise));
}

Value cast(TypePtr type, Value operand) {
  Value value = operation(Value::kCast, Op::kNone, std::move(operand));
  value.type = std::move(type);
  return value;
}

Value subscript(Value array, Value index) {
  return operation(Value::kSubscript, Op::kNone, std::move(array), std::move(index));
}

Value call(std::string callee, std::vector<Value> arguments) {
  return {Value::kCall, Op::kNone, std::move(arguments), std::move(callee)};
}

TypePtr mutable_type(const Type& type) { return std::make_shared<Type>(assignable(type)); }

TypePtr pointer_to(TypePtr element) {
  return std::make_shared<Type>(Type{.kind = Type::kPointer, .element = std::move(element)});
}

TypePtr type_named(std::string spelling) {
  return std::make_shared<Type>(Type{.spelling = std::move(spelling)});
}

void for_each_node(Value& value, const std::function<void(Value&)>& visit) {
  visit(value);
  for (Value& operand : value.operands) for_each_node(operand, visit);
}

void for_each_node(const Value& value, const std::function<void(const Value&)>& visit) {
  visit(value);
  for (const Value& operand : value.operands) for_each_node(operand, visit);
}

void substitute(Value& value, int symbol, const Term& term) {
  if (value.kind == Value::kIndex) value.term = replaced(value.term, symbol, term);
  for (Value& operand : value.operands) substitute(operand, symbol, term);
}

void for_each_index(Value& value, const Ranges& ranges,
                    const std::function<void(Value&, const Ranges&)>& visit) {
  if (value.kind == Value::kIndex) return visit(value, ranges);
  if (value.kind != Value::kSelect && (value.kind != Value::kBinary || !is_logical(value.op))) {
    for (Value& operand : value.operands) for_each_index(operand, ranges, visit);
    return;
  }
  Ranges so_far = ranges;
  for (Value& operand : value.operands) {
    const Term holds = implied_by(operand);
    const Term fails = operand.kind == Value::kIndex && value.op == Op::kOr ? negation(holds) : constant(1);
    for_each_index(operand, so_far, visit);
    if (value.kind == Value::kSelect) {
      so_far = &operand == value.operands.data() ? ranges.given(holds) : ranges;
    } else {
      so_far = so_far.given(value.op == Op::kAnd ? holds : fails);
    }
  }
}

Term implied_by(const Value& condition) {
  if (condition.kind == Value::kIndex) return condition.term;
  std::vector<Term> parts;
  if (condition.kind == Value::kBinary && condition.op == Op::kAnd) {
    for (const Value& operand : condition.operands) parts.push_back(implied_by(operand));
  }
  return combine(Term::kAnd, parts);
}

}  // namespace polyplay::codegen
