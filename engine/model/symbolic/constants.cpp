#include "model/symbolic/constants.h"

#include <algorithm>

namespace polyplay::model {
namespace {

constexpr int kMostConstantsFollowed = 16;

std::optional<long long> initial_value(const Scope& scope, const Variable* variable, int& budget);

/// The expression with numbers in place of named constants.
ExprPtr with_numbers(const Scope& scope, const Expr& expr, int& budget) {
  Expr copy = expr;
  for (ExprPtr& operand : copy.operands) operand = with_numbers(scope, *operand, budget);
  if (const auto value =
          expr.kind == Expr::kVariable ? initial_value(scope, expr.variable, budget) : std::nullopt)
    copy = {.kind = Expr::kInteger, .type = expr.type, .value = *value};
  return std::make_shared<const Expr>(std::move(copy));
}

std::optional<long long> initial_value(const Scope& scope, const Variable* variable, int& budget) {
  const auto given = scope.program.initial_values.find(variable->index);
  if (given == scope.program.initial_values.end() || !scope.facts.is_constant(variable) || --budget < 0)
    return std::nullopt;
  return constant_value(*with_numbers(scope, *given->second, budget));
}

}  // namespace

VariableMap<long long> find_constants(const Scope& scope, const Flow& flow) {
  VariableMap<long long> constants;
  const auto add = [&](const Expr& part) {
    if (part.kind != Expr::kVariable || scope.range.contains(part.variable->range)) return;
    int budget = kMostConstantsFollowed;
    if (const long long value = initial_value(scope, part.variable, budget).value_or(0); value > 0)
      constants[part.variable] = value;
  };
  const auto add_right_operand = [&](const Expr& part) {
    constexpr Op kNeedNumbers[] = {Op::kShiftLeft, Op::kShiftRight, Op::kBitAnd, Op::kDivide, Op::kRemainder};
    if (std::ranges::count(kNeedNumbers, part.op) > 0 && part.type->is_integer()) {
      for_each_expr(*part.operands[1], add);
    }
  };
  for (const FlowNode& node : flow.nodes) {
    if (node.block == nullptr || node.loop == kNone) continue;
    for_each_expr(*node.block, add_right_operand);
    for (const Instruction& instruction : node.block->instructions) {
      const bool is_step = instruction.in_loop_header && node.successors.size() == 1 &&
                           node.successors[0] == flow.loops[node.loop].latch;
      if (is_step && instruction.effect) for_each_expr(*instruction.effect, add);
    }
  }
  return constants;
}

}  // namespace polyplay::model
