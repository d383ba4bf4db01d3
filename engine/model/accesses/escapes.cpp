#include "model/accesses/escapes.h"

#include <algorithm>

#include "model/symbolic/evaluator.h"

namespace polyplay::model {
namespace {

/// A pointer is *lent* where it is only followed, and so is gone when its statement ends.
class EscapeFinder {
 public:
  explicit EscapeFinder(const Program& program) : program_(program) {}

  void value(const Expr& expr, bool is_lent) {
    const bool takes_address = expr.op == Op::kAddressOf ||
                               (expr.kind == Expr::kCast && expr.operands[0]->type->kind == Type::kArray);
    if (takes_address) return address(*expr.operands[0], is_lent, expr.range);
    if (is_place(expr)) return address(expr, true, expr.range);
    const bool passes_on =
        expr.type->kind == Type::kPointer &&
        (expr.kind == Expr::kCast || expr.kind == Expr::kBinary || expr.kind == Expr::kConditional);
    const bool lends = expr.kind == Expr::kCall ? only_borrows(expr, is_lent) : passes_on && is_lent;
    for (const ExprPtr& operand : expr.operands) value(*operand, lends);
  }

  VariableMap<SourceRange> found;

 private:
  static bool is_place(const Expr& expr) {
    return expr.kind == Expr::kVariable || expr.kind == Expr::kSubscript || expr.kind == Expr::kMember ||
           expr.op == Op::kDereference;
  }

  void address(const Expr& place, bool is_lent, SourceRange where) {
    if (place.kind == Expr::kVariable) {
      if (!is_lent) found.emplace(place.variable, where);
    } else if (place.kind == Expr::kMember) {
      address(*place.operands[0], is_lent, where);
    } else if (is_place(place)) {
      for (const ExprPtr& operand : place.operands) value(*operand, is_lent && operand == place.operands[0]);
    } else {
      value(place, false);
    }
  }

  /// Whether the call has nowhere to keep a pointer: no global, no argument that leads to one, and no result.
  bool only_borrows(const Expr& call, bool result_is_lent) const {
    const auto holds_no_pointer = [](const Type& type) {
      return type.is_integer() || type.kind == Type::kFloating || type.kind == Type::kVoid;
    };
    const CallEffect effect = facts_of_call(program_, call).effect;
    if (effect == CallEffect::kAnything || (!result_is_lent && !holds_no_pointer(*call.type))) return false;
    return effect != CallEffect::kUsesArguments ||
           std::all_of(call.operands.begin() + 1, call.operands.end(), [&](const ExprPtr& argument) {
             const Type& type = *argument->type;
             return holds_no_pointer(type.kind == Type::kPointer ? innermost(*type.element) : type);
           });
  }

  const Program& program_;
};

}  // namespace

VariableMap<SourceRange> find_escapes(const Trace& trace) {
  EscapeFinder finder(trace.scope.program);
  for (const Item& item : trace.items) {
    if (item.expr != nullptr) finder.value(*item.expr, true);
  }
  return finder.found;
}

}  // namespace polyplay::model
