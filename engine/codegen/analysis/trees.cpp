#include "codegen/analysis/trees.h"

#include <algorithm>
#include <map>

#include "frontend/words.h"

namespace polyplay::codegen {

namespace {

/// The loosest expression that can be this operand without parentheses, and without a compiler's warning.
int precedence_of_operand(const Expr& parent, size_t position) {
  switch (parent.kind) {
    case Expr::kBinary: {
      const int own = precedence_of(parent.op);
      if (own >= kAdditive) return own + static_cast<int>(position);
      return own == kBitShift || (kBitwiseOr <= own && own <= kBitwiseAnd) ? kPostfix : kAdditive;
    }
    case Expr::kUnary:
      return parent.op == Op::kPlus || parent.op == Op::kNegate ? kUnary : kPostfix;
    case Expr::kSubscript:
      return position == 1 ? kConditional : kPostfix;
    case Expr::kAssign:
    case Expr::kCall:
      return position > 0 ? kAdditive : kPostfix;
    case Expr::kConditional:
    case Expr::kInitializer:
      return kAdditive;
    default:
      return kPostfix;
  }
}

class TreeBuilder {
 public:
  TreeBuilder(const Sources& sources, const Statement& statement, const Action& action)
      : sources_(sources), statement_(statement), action_(action), is_verbatim_(action.text.known()) {}

  Value build(const Expr& root) const {
    Value tree = node(root, {.precedence = kAdditive}, false);
    if (action_.kind == Action::kInitialise) {
      // The declarator's name is printed anew.
      Slot& target = tree.operands[0].slot;
      target.is_verbatim = false;
      target.is_replaceable = !statement_.body.hides(target.expr->variable);
    }
    return tree;
  }

 private:
  /// Whether it is arithmetic on signed variables and plain numbers, all written out beside `subscript`.
  bool is_signed_arithmetic(const Expr& expr, const Expr& subscript) const {
    const Expr& own = without_conversions(expr);
    if (own.type->kind != Type::kInteger || !own.type->is_signed) return false;
    if (is_verbatim_ && (!own.spelled || own.borders_macro || own.macro_use != subscript.macro_use))
      return false;
    if (own.kind == Expr::kVariable) return true;
    if (own.kind == Expr::kInteger)
      return own.type->bits == 32 && (!is_verbatim_ || sources_.text(own.range) == std::to_string(own.value));
    const bool is_arithmetic = (own.kind == Expr::kBinary && precedence_of(own.op) >= kAdditive) ||
                               own.op == Op::kPlus || own.op == Op::kNegate;
    return is_arithmetic && std::ranges::all_of(own.operands, [&](const ExprPtr& operand) {
             return is_signed_arithmetic(*operand, subscript);
           });
  }

  /// A name that nothing declares may be a macro of a header that was not read.
  bool may_be_macro_call(const Expr& expr) const {
    if (expr.kind != Expr::kCall || !is_verbatim_) return false;
    const Variable* callee = without_conversions(*expr.operands[0]).variable;
    return callee && callee->storage == Variable::kFree;
  }

  bool is_replaceable(const Expr& expr) const {
    const Body& body = statement_.body;
    if (expr.is_inlined) return false;
    if (expr.kind == Expr::kVariable) return body.uses(expr.variable) && !body.hides(expr.variable);
    return !is_verbatim_ || (expr.spelled && action_.text.contains(expr.range));
  }

  Slot slot_of_operand(const Expr& parent, const Slot& outer, size_t position) const {
    if (parent.kind == Expr::kCast && parent.implicit)
      return {.precedence = outer.precedence, .takes = outer.takes};
    Slot slot{.precedence = precedence_of_operand(parent, position)};
    if (parent.kind == Expr::kSubscript) {
      if (position == 1) slot.takes = Slot::kAnyInteger;
    } else if (outer.takes == Slot::kWiderSigned) {
      slot.takes = outer.takes;
    }
    return slot;
  }

  Value node(const Expr& expr, Slot slot, bool in_macro, const Expr* subscript = nullptr) const {
    Slot for_operands = slot;
    const bool is_conversion = &without_conversions(expr) != &expr;
    if (subscript && !is_conversion)
      for_operands.takes = is_signed_arithmetic(expr, *subscript) ? Slot::kWiderSigned : Slot::kOwnType;
    if (is_verbatim_ && expr.is_parenthesised) slot.precedence = std::min<int>(slot.precedence, kAdditive);
    if (in_macro || (is_verbatim_ && expr.borders_macro)) slot = {};
    slot.expr = &expr;
    slot.body = &statement_.body;
    slot.is_verbatim = is_verbatim_;
    slot.is_replaceable = is_replaceable(expr);
    for (int k = 0; k < std::ssize(statement_.accesses); ++k) {
      const Access& access = statement_.accesses[k];
      if (access.expr == &expr) (access.kind == Access::kRead ? slot.load : slot.store) = k;
    }

    Value value{.kind = Value::kWritten, .slot = slot};
    if (expr.kind == Expr::kOpaque || expr.kind == Expr::kSizeOf) return value;
    value.operands.reserve(expr.operands.size());
    for (size_t k = 0; k < expr.operands.size(); ++k) {
      const bool is_index = expr.kind == Expr::kSubscript && k == 1;
      value.operands.push_back(node(*expr.operands[k], slot_of_operand(expr, for_operands, k),
                                    !is_index && (in_macro || may_be_macro_call(expr)),
                                    is_index        ? &expr
                                    : is_conversion ? subscript
                                                    : nullptr));
    }
    return value;
  }

  const Sources& sources_;
  const Statement& statement_;
  const Action& action_;
  bool is_verbatim_;
};

/// A macro that repeats an argument makes several nodes of one text, which must suit them all.
void make_copies_agree(std::vector<Value>& trees) {
  std::map<SourceRange, std::vector<Slot*>> copies;
  for (Value& tree : trees) {
    for_each_node(tree, [&](Value& node) {
      const Slot& slot = node.slot;
      if (slot.is_verbatim && slot.is_replaceable && slot.expr->macro_use >= 0)
        copies[slot.expr->range].push_back(&node.slot);
    });
  }
  for (const auto& [range, slots] : copies) {
    Slot strictest = *slots[0];
    for (const Slot* slot : slots) {
      strictest.precedence = std::max(strictest.precedence, slot->precedence);
      strictest.takes = std::min(strictest.takes, slot->takes);
    }
    for (Slot* slot : slots) {
      slot->precedence = strictest.precedence;
      slot->takes = strictest.takes;
    }
  }
}

}  // namespace

std::vector<Value> trees_of(const Sources& sources, const Statement& statement) {
  std::vector<Value> trees;
  for (const Action& action : statement.body.actions) {
    for (const Expr* tree : action.trees)
      trees.push_back(TreeBuilder(sources, statement, action).build(*tree));
  }
  make_copies_agree(trees);
  return trees;
}

std::vector<const Expr*> replaceable_copies(const std::vector<Value>& trees, const Expr& expr) {
  std::vector<const Expr*> copies;
  bool all = true;
  for (const Value& tree : trees) {
    for_each_node(tree, [&](const Value& node) {
      if (!are_alike(*node.slot.expr, expr)) return;
      copies.push_back(node.slot.expr);
      all &= node.slot.is_replaceable;
    });
  }
  if (!all) copies.clear();
  return copies;
}

bool shows_all_uses(const Sources& sources, const Body& body) {
  return !body.names.contains("sizeof") && std::ranges::all_of(body.actions, [&](const Action& action) {
    return !action.text.known() || directives_in(sources.text(action.text)).empty();
  });
}

}  // namespace polyplay::codegen
