#include "codegen/vectors/builder.h"

#include <algorithm>

namespace polyplay::codegen {

Lanewise VectorBuilder::variable(const std::string& name, LaneType type, std::optional<Value> first) {
  Code& code = declarations_.emplace_back(Code{.kind = Code::kDeclare,
                                               .symbol = context_.next_symbol++,
                                               .name = name,
                                               .naming = Code::kFresh,
                                               .type = context_.types.vector(type, lanes_)});
  Lanewise made{declared(code.symbol, code.type), type};
  if (first && statements_.empty()) {
    code.values = {std::move(*first)};
  } else if (first) {
    add(evaluation(assignment(made.value, std::move(*first))));
  }
  return made;
}

Lanewise VectorBuilder::kept(const Lanewise& vector, const std::string& name) {
  if (vector.is_vector && vector.value.kind == Value::kSymbol) return vector;
  return variable(name, vector.type, broadcast(vector).value);
}

Value VectorBuilder::in_lane(const Lanewise& operand) {
  return operand.is_vector ? subscript(kept(operand).value, index(symbol(context_.lane))) : operand.value;
}

/// Unlike a sum with zero, the difference keeps the sign of -0.0.
Lanewise VectorBuilder::broadcast(const Lanewise& operand) {
  if (operand.is_vector) return operand;
  return {binary(operand.value, Op::kSubtract, context_.types.zero(operand.type, lanes_)), operand.type};
}

Lanewise VectorBuilder::convert(const Lanewise& operand, LaneType type) {
  if (operand.type == type) return operand;
  if (!operand.is_vector) return {cast(context_.types.scalar(type), operand.value), type, false};
  return {
      call("__builtin_convertvector", {operand.value, named(context_.types.vector(type, lanes_)->spelling)}),
      type};
}

Lanewise VectorBuilder::reinterpret(const Lanewise& operand, LaneType type) {
  if (operand.type == type) return operand;
  return {cast(context_.types.vector(type, lanes_), broadcast(operand).value), type};
}

Lanewise VectorBuilder::arithmetic(const Lanewise& left, Op op, const Lanewise& right) {
  return {binary(right.is_vector ? left.value : broadcast(left).value, op, right.value), left.type};
}

Lanewise VectorBuilder::compare(const Lanewise& left, Op op, const Lanewise& right) {
  const LaneType type = left.type.mask();
  return {cast(context_.types.vector(type, lanes_), arithmetic(left, op, right).value), type};
}

Lanewise VectorBuilder::blend(const Lanewise& mask, const Lanewise& then, const Lanewise& otherwise) {
  const LaneType bits = then.type.mask();
  const Lanewise on = kept(convert(mask, bits), "mask");
  const Lanewise off{unary(Op::kComplement, on.value), bits};
  return reinterpret(arithmetic(arithmetic(reinterpret(then, bits), Op::kBitAnd, on), Op::kBitOr,
                                arithmetic(reinterpret(otherwise, bits), Op::kBitAnd, off)),
                     then.type);
}

Lanewise VectorBuilder::narrowed(const Mask& mask, const Lanewise& test) {
  return mask ? arithmetic(convert(*mask, test.type), Op::kBitAnd, test) : test;
}

Lanewise VectorBuilder::in_memory(Value element, LaneType type) {
  substitute(element, context_.lane, constant(0));
  const TypePtr pointer = pointer_to(context_.types.vector(type, lanes_));
  return {unary(Op::kDereference, cast(pointer, unary(Op::kAddressOf, std::move(element)))), type};
}

void VectorBuilder::for_each_lane(Value effect, const Mask& mask) {
  Code code = evaluation(std::move(effect));
  if (mask) code = {.kind = Code::kIf, .body = {code}, .values = {in_lane(kept(*mask, "mask"))}};
  add(context_.for_each_lane(lanes_, std::move(code)));
}

Lanewise VectorBuilder::gather(Value scalar, LaneType type, const Mask& mask) {
  Lanewise result = variable("v", type, context_.types.zero(type, lanes_));
  for_each_lane(assignment(in_lane(result), std::move(scalar)), mask);
  return result;
}

void VectorBuilder::scatter(Value element, const Lanewise& vector, const Mask& mask) {
  // Even a scalar is read before the first store, which may change it.
  for_each_lane(assignment(std::move(element), in_lane(kept(vector))), mask);
}

void VectorBuilder::assign(const Lanewise& target, const Lanewise& value, Op op) {
  add(evaluation(assignment(target.value, op == Op::kNone ? broadcast(value).value : value.value, op)));
}

std::vector<Code> VectorBuilder::code() && {
  std::ranges::move(statements_, std::back_inserter(declarations_));
  return std::move(declarations_);
}

}  // namespace polyplay::codegen
