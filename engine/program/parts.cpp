// Walks over the parts of an expression.
#include <algorithm>

#include "program/expr.h"

namespace polyplay {

void for_each_part(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  visit(expr);
  for (const ExprPtr& operand : expr.operands) for_each_part(*operand, visit);
}

bool has_part(const Expr& expr, bool (*matches)(const Expr&)) {
  return matches(expr) ||
         std::ranges::any_of(expr.operands, [&](const ExprPtr& part) { return has_part(*part, matches); });
}

const Expr& without_conversions(const Expr& expr) {
  return expr.kind == Expr::kCast && expr.implicit ? without_conversions(*expr.operands[0]) : expr;
}

bool are_alike(const Expr& a, const Expr& b) {
  const auto spelled_alike = [](const TypePtr& x, const TypePtr& y) {
    return declare(*x, "") == declare(*y, "");
  };
  return a.kind == b.kind && a.op == b.op && a.variable == b.variable && a.value == b.value &&
         a.text == b.text && a.postfix == b.postfix &&
         (a.kind != Expr::kCast || spelled_alike(a.type, b.type)) &&
         (a.kind != Expr::kSizeOf || spelled_alike(a.operand_type, b.operand_type)) &&
         std::ranges::equal(a.operands, b.operands,
                            [](const ExprPtr& x, const ExprPtr& y) { return are_alike(*x, *y); });
}

bool may_have_effect(const Expr& expr) {
  return has_part(expr, [](const Expr& part) {
    return part.kind == Expr::kAssign || part.kind == Expr::kIncrement || part.kind == Expr::kCall;
  });
}

}  // namespace polyplay
