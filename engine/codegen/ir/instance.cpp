#include "codegen/ir/instance.h"

#include <algorithm>
#include <stdexcept>

namespace polyplay::codegen {

namespace {

const Place* place_for(const Value& node, const std::vector<Place>& places) {
  if (node.is_written(Expr::kCast) && node.slot.expr->implicit) return place_for(node.operands[0], places);
  if (!node.is_written(Expr::kVariable) || !node.slot.is_replaceable) return nullptr;
  const auto found = std::ranges::find(places, node.slot.expr->variable, &Place::variable);
  return found == places.end() ? nullptr : &*found;
}

bool fold_addend(Value& node, const std::vector<Place>& places) {
  if (!node.is_written(Expr::kBinary) || !node.slot.is_replaceable) return false;
  const Expr& sum = *node.slot.expr;
  const Expr& addend = without_conversions(*sum.operands[1]);
  const Place* place = place_for(node.operands[0], places);
  if (precedence_of(sum.op) != kAdditive || addend.kind != Expr::kInteger || !place ||
      place->value.kind != Value::kIndex || node.operands[0].slot.takes == Slot::kOwnType)
    return false;
  const Term& term = place->value.term;
  if (term.kind != Term::kSum || (term.constant == 0 && !term.is_constant())) return false;
  node.become(index(term + constant(sum.op == Op::kAdd ? addend.value : -addend.value), sum.type));
  return true;
}

}  // namespace

Value place_of(const Code& instance, const Variable& variable) {
  const auto found = std::ranges::find(instance.places, &variable, &Place::variable);
  return found == instance.places.end() ? named(variable.name) : found->value;
}

void keep_in(Code& instance, const Variable& variable, Value memory) {
  std::erase_if(instance.places, [&](const Place& place) { return place.variable == &variable; });
  instance.places.push_back({&variable, std::move(memory), true});
}

Value part_of(const Code& instance, const Expr* expr) {
  const Value* found = nullptr;
  for (const Value& tree : instance.values) {
    for_each_node(tree, [&](const Value& node) {
      if (!found && node.slot.expr == expr) found = &node;
    });
  }
  if (!found) throw std::logic_error("`" + to_c(*expr) + "` is no longer a part of its statement");
  Value part = *found;
  put_in_place(part, instance.places);
  return part;
}

void replace_parts(Code& instance, const std::vector<const Expr*>& nodes, const Value& value) {
  for (Value& tree : instance.values) {
    for_each_node(tree, [&](Value& node) {
      if (std::ranges::count(nodes, node.slot.expr) > 0) node.become(value);
    });
  }
}

void put_in_place(Value& value, const std::vector<Place>& places) {
  if (fold_addend(value, places)) return;
  if (!value.is_written(Expr::kVariable)) {
    for (Value& operand : value.operands) put_in_place(operand, places);
  } else if (const Place* place = place_for(value, places)) {
    if (!place->is_memory && place->value.kind != Value::kIndex) value.slot.precedence = kPostfix;
    value.become(place->value);
  }
}

void substitute(Code& instance, int symbol, const Term& term) {
  for (Term& iterator : instance.iterators) iterator = replaced(iterator, symbol, term);
  for (CellUse& cell : instance.cells) {
    cell.position = replaced(cell.position, symbol, term);
    for (Term& coordinate : cell.coordinates) coordinate = replaced(coordinate, symbol, term);
  }
  for_each_value(instance, [&](Value& value) { substitute(value, symbol, term); });
}

}  // namespace polyplay::codegen
