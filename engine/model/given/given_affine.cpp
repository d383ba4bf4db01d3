#include "model/given/given_affine.h"

#include <algorithm>

#include "support/numbers.h"

namespace polyplay::given {

AffineReader::AffineReader(const Scop& scop, const Statement& statement)
    : scop_(scop),
      statement_(statement),
      everywhere_(isl::set::universe(statement.domain.space())),
      known_(everywhere_.intersect_params(scop.context)) {}

std::optional<isl::pw_aff> AffineReader::value_of(const Variable& variable) const {
  const auto iterator = std::ranges::find(statement_.iterators, variable.name, &Iterator::name);
  if (variable.storage == Variable::kLocal && iterator != statement_.iterators.end()) {
    return everywhere_.space().identity_multi_aff_on_domain().at(
        static_cast<int>(iterator - statement_.iterators.begin()));
  }
  if (variable.storage == Variable::kParameter && variable.type->is_integer() &&
      std::ranges::count(scop_.parameters, variable.name, &Parameter::name) > 0) {
    return everywhere_.param_pw_aff_on_domain(make_id(variable.name));
  }
  return std::nullopt;
}

isl::set AffineReader::within_type(const isl::pw_aff& value, const Type& type) const {
  const bool is_signed = type.is_signed && type.kind != Type::kBool;
  const isl::val end = power_of_two(type.bits - (is_signed ? 1 : 0));
  return value.ge_set(everywhere_.pw_aff_on_domain(is_signed ? end.neg() : to_val(0)))
      .intersect(value.lt_set(everywhere_.pw_aff_on_domain(end)));
}

std::optional<isl::pw_aff> AffineReader::value(const Expr& expr, const isl::set& where) {
  if (!expr.type->is_integer()) return std::nullopt;
  std::optional<isl::pw_aff> result = unwrapped_value(expr, where);
  // Signed arithmetic never overflows in a valid program, but conversions and unsigned arithmetic wrap.
  const bool may_wrap = expr.kind == Expr::kCast || !expr.type->is_signed;
  if (result && may_wrap && !where.intersect(known_).is_subset(within_type(*result, *expr.type)))
    return std::nullopt;
  return result;
}

std::optional<isl::pw_aff> AffineReader::unwrapped_value(const Expr& expr, const isl::set& where) {
  if (const std::optional<long long> constant = constant_value(expr))
    return everywhere_.pw_aff_on_domain(to_val(*constant));
  if (expr.kind == Expr::kVariable) {
    std::optional<isl::pw_aff> own = value_of(*expr.variable);
    if (own) known_ = known_.intersect(within_type(*own, *expr.type));
    return own;
  }
  if (expr.kind == Expr::kCast) return value(*expr.operands[0], where);
  if (expr.op == Op::kPlus || expr.op == Op::kNegate) {
    const std::optional<isl::pw_aff> operand = value(*expr.operands[0], where);
    return operand && expr.op == Op::kNegate ? operand->neg() : operand;
  }
  if (expr.kind == Expr::kBinary) return arithmetic(expr, where);
  if (expr.kind != Expr::kConditional) return std::nullopt;
  const Reach chosen = narrowed({where}, *expr.operands[0], true);
  if (!chosen.exact) return std::nullopt;
  const isl::set others = where.subtract(chosen.instances);
  const std::optional<isl::pw_aff> then = value(*expr.operands[1], chosen.instances);
  const std::optional<isl::pw_aff> otherwise = value(*expr.operands[2], others);
  if (!then || !otherwise) return std::nullopt;
  return then->intersect_domain(chosen.instances).union_add(otherwise->intersect_domain(others));
}

std::optional<isl::pw_aff> AffineReader::arithmetic(const Expr& expr, const isl::set& where) {
  const Op op = expr.op;
  const std::optional<isl::pw_aff> left = value(*expr.operands[0], where);
  const std::optional<isl::pw_aff> right = left ? value(*expr.operands[1], where) : std::nullopt;
  if (!left || !right) return std::nullopt;
  if (op == Op::kAdd) return left->add(*right);
  if (op == Op::kSubtract) return left->sub(*right);
  const std::optional<long long> factor = constant_value(*expr.operands[1]);
  if (op == Op::kMultiply && (factor || constant_value(*expr.operands[0]))) return left->mul(*right);
  if (factor.value_or(0) <= 0) return std::nullopt;
  if (op == Op::kDivide) return left->tdiv_q(*right);
  if (op == Op::kRemainder) return left->tdiv_r(*right);
  return std::nullopt;
}

/// Where an expression without `&&`, `||` or `!` at its top is true.
std::optional<isl::set> AffineReader::comparison(const Expr& expr, const isl::set& where) {
  const Op op = expr.op;
  const bool compares = is_comparison(op);
  const std::optional<isl::pw_aff> left = value(compares ? *expr.operands[0] : expr, where);
  const std::optional<isl::pw_aff> right =
      compares ? value(*expr.operands[1], where) : everywhere_.pw_aff_on_domain(0);
  if (!left || !right) return std::nullopt;
  if (!compares || op == Op::kNotEqual) return left->ne_set(*right);
  if (op == Op::kEqual) return left->eq_set(*right);
  if (op == Op::kLess || op == Op::kLessEqual)
    return op == Op::kLess ? left->lt_set(*right) : left->le_set(*right);
  return op == Op::kGreater ? left->gt_set(*right) : left->ge_set(*right);
}

Reach AffineReader::narrowed(const Reach& reach, const Expr& condition, bool truth) {
  if (condition.op == Op::kNot) return narrowed(reach, *condition.operands[0], !truth);
  if (is_logical(condition.op)) {
    // Both operands are true for a true `&&`, and both are false for a false `||`.
    const bool both = condition.op == Op::kAnd;
    const Reach all =
        narrowed(narrowed({reach.instances}, *condition.operands[0], both), *condition.operands[1], both);
    if (truth == both) return {all.instances, reach.exact && all.exact};
    return all.exact ? Reach{reach.instances.subtract(all.instances), reach.exact}
                     : Reach{reach.instances, false};
  }
  const std::optional<isl::set> holds = comparison(condition, reach.instances);
  if (!holds) return {reach.instances, false};
  return {truth ? reach.instances.intersect(*holds) : reach.instances.subtract(*holds), reach.exact};
}

}  // namespace polyplay::given
