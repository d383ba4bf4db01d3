#include "view/counts/operations.h"

namespace polyplay {
namespace {

bool is_floating_operation(const Expr& expr) {
  const Type* type = expr.kind == Expr::kAssign ? expr.operand_type.get() : expr.type.get();
  if (type == nullptr || type->kind != Type::kFloating) return false;
  return expr.kind == Expr::kIncrement || (expr.kind == Expr::kBinary && expr.op != Op::kComma) ||
         (expr.kind == Expr::kAssign && expr.op != Op::kNone);
}

bool may_skip_an_operation(const Expr& expr) {
  const bool chooses = expr.kind == Expr::kConditional || is_logical(expr.op);
  for (size_t k = 1; chooses && k < expr.operands.size(); ++k) {
    if (has_part(*expr.operands[k], is_floating_operation)) return true;
  }
  return false;
}

}  // namespace

std::optional<int> operations_of(const Statement& statement) {
  const Expr* effect = statement.body.effect;
  if (effect == nullptr || has_part(*effect, may_skip_an_operation)) return std::nullopt;
  int count = 0;
  for_each_part(*effect, [&](const Expr& part) { count += is_floating_operation(part) ? 1 : 0; });
  return count;
}

}  // namespace polyplay
