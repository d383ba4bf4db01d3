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

bool may_have_effect(const Expr& expr) {
  return has_part(expr, [](const Expr& part) {
    return part.kind == Expr::kAssign || part.kind == Expr::kIncrement || part.kind == Expr::kCall;
  });
}

}  // namespace polyplay
