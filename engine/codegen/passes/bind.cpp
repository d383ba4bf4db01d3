#include "codegen/passes/bind.h"

#include <algorithm>
#include <utility>

#include "codegen/analysis/bound_values.h"
#include "codegen/ir/instance.h"

namespace polyplay::codegen {

namespace {

/// A value of more names and numbers than this is long.
constexpr int kLongValue = 5;

int length_of(const Term& term) {
  if (term.operands.empty()) return 1;
  int length = term.kind == Term::kSum && term.constant != 0 ? 1 : 0;
  for (const Wide factor : term.factors) length += factor == 1 || factor == -1 ? 0 : 1;
  for (const Term& operand : term.operands) length += length_of(operand);
  return length + (term.kind == Term::kMin || term.kind == Term::kMax || term.kind == Term::kFloor ? 2 : 0);
}

bool is_long(const Value& value) {
  int length = 0;
  for_each_node(value, [&](const Value& node) {
    length += node.kind == Value::kIndex ? length_of(node.term) : node.kind == Value::kBinary ? 0 : 1;
  });
  return length > kLongValue;
}

int uses_of(const Code& instance, const Variable* variable) {
  int uses = 0;
  for (const Value& tree : instance.values) {
    for_each_node(tree, [&](const Value& node) {
      uses += node.is_written(Expr::kVariable) && node.slot.expr->variable == variable ? 1 : 0;
    });
  }
  return uses;
}

bool writes(const Scop& scop, const Statement& statement, const Variable* variable) {
  return std::ranges::any_of(statement.accesses, [&](const Access& access) {
    return access.kind != Access::kRead && scop.arrays[access.array].variable == variable;
  });
}

void bind(const Scop& scop, Code& instance, int& next_symbol) {
  const Statement& statement = scop.statements[instance.statement];
  std::vector<Code> before;
  std::vector<Code> after;
  for (Place& place : instance.places) {
    const Variable& variable = *place.variable;
    Code own = declaration(variable.name, mutable_type(*variable.type), as_assigned(place.value));
    if (!statement.body.hides(&variable)) {
      if (place.is_memory || !is_long(place.value) || uses_of(instance, &variable) < 2) continue;
      own.symbol = next_symbol++;
      own.naming = Code::kLikeSource;
      place.value = declared(own.symbol, own.type);
    } else if (place.is_memory && variable.type->kind == Type::kArray) {
      own = {.kind = Code::kDirective, .values = {place.value}, .text = "#define " + variable.name};
      after.push_back({.kind = Code::kDirective, .text = "#undef " + variable.name});
    } else if (place.is_memory) {
      // An accumulator may have another type than its target.
      if (place.value.kind == Value::kSymbol) own.type = place.value.type;
      if (!own.type) own.type_of = place.value;
      if (writes(scop, statement, &variable))
        after.push_back(evaluation(assignment(place.value, named(variable.name))));
    }
    before.push_back(std::move(own));
  }
  for (Value& tree : instance.values) put_in_place(tree, instance.places);
  instance.places.clear();
  instance.iterators.clear();

  // A critical section must take in the copies too.
  const Code::Exclusion exclusion = instance.exclusion;
  if (exclusion == Code::kCritical) instance.exclusion = Code::kNone;
  surround(instance, std::move(before), std::move(after));
  if (exclusion == Code::kCritical) instance.exclusion = exclusion;
}

}  // namespace

void bind_variables(const Frame& frame, Nest& nest) {
  rewrite_inside_out(nest.code, [&](Code& code) {
    if (code.kind == Code::kInstance) bind(frame.scop, code, nest.next_symbol);
  });
}

}  // namespace polyplay::codegen
