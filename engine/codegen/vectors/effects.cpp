#include "codegen/vectors/effects.h"

#include <algorithm>

#include "codegen/analysis/trees.h"
#include "codegen/vectors/types.h"

namespace polyplay::codegen {

namespace {

/// Each method returns whether vectors can do that part.
class EffectReader {
 public:
  EffectReader(const Program& program, const Body& body) : program_(program), body_(body) {}

  bool read() {
    if (body_.actions.size() != 1 || !shows_all_uses(program_.sources, body_)) return false;
    const Action& action = body_.actions[0];
    if (body_.is_simple) return body_.effect && add_assignment(*body_.effect, true, form.effects);
    if (action.kind != Action::kConstructs || action.ends_early) return false;
    unread_ = action.trees;
    return std::ranges::all_of(
               action.constructs,
               [&](const Construct& one) { return add_construct(one, true, form.effects); }) &&
           unread_.empty();
  }

  VectorForm form;

 private:
  /// Takes the trees that stand in the construct, and in none of its children.
  std::vector<const Expr*> take_trees(const Construct& construct) {
    std::vector<const Expr*> trees;
    std::erase_if(unread_, [&](const Expr* tree) {
      const auto holds = [&](const Construct& part) { return part.range.contains(tree->range); };
      const bool is_own = holds(construct) && std::ranges::none_of(construct.children, holds);
      if (is_own) trees.push_back(tree);
      return is_own;
    });
    sort_by(trees, [](const Expr* tree) { return tree->range.begin; });
    return trees;
  }

  bool add_construct(const Construct& construct, bool is_certain, std::vector<Effect>& effects) {
    if (!construct.spelled) return false;
    const std::vector<const Expr*> trees = take_trees(construct);
    switch (construct.kind) {
      case Construct::kEmpty:
      case Construct::kExpression:
      case Construct::kDeclaration:
        return std::ranges::all_of(
            trees, [&](const Expr* tree) { return add_assignment(*tree, is_certain, effects); });
      case Construct::kCompound:
        return trees.empty() && std::ranges::all_of(construct.children, [&](const Construct& child) {
                 return add_construct(child, is_certain, effects);
               });
      case Construct::kIf: {
        if (trees.size() != 1 || construct.children.empty() || !add_value(*trees[0], is_certain))
          return false;
        Effect& test = effects.emplace_back(Effect{trees[0], true});
        return add_construct(construct.children[0], false, test.then) &&
               (construct.children.size() == 1 ||
                add_construct(construct.children[1], false, test.otherwise));
      }
      default:
        return false;
    }
  }

  bool add_assignment(const Expr& tree, bool is_certain, std::vector<Effect>& effects) {
    if (tree.kind != Expr::kAssign || !add_value(*tree.operands[1], is_certain)) return false;
    if (tree.op != Op::kNone && !add_type(*tree.operand_type)) return false;
    const Expr& target = *tree.operands[0];
    if (target.kind == Expr::kVariable && !body_.uses(target.variable) &&
        std::ranges::count(form.own, target.variable) == 0)
      form.own.push_back(target.variable);
    effects.push_back({&tree});
    return add_type(*target.type) && add_operand({&target, tree.op != Op::kNone, true, is_certain});
  }

  bool add_type(const Type& type) {
    form.widest_bits = std::max(form.widest_bits, type.bits);
    return lane_type_of(type).has_value();
  }

  bool add_operand(const Operand& operand) {
    const Expr& expr = *operand.expr;
    if (may_have_effect(expr) || expr.is_inlined || (expr.kind != Expr::kVariable && !is_element(expr)))
      return false;
    // An assignment to a bit-field drops bits, and a variable in its place would not.
    if (expr.kind == Expr::kMember && operand.writes) return false;
    form.operands.push_back(operand);
    for (const ExprPtr& below : expr.operands)
      for_each_part(*below, [&](const Expr& part) { form.in_subscripts.push_back(&part); });
    return true;
  }

  /// A name that nothing declares may be a macro, and its type is a guess. So is that of a call of
  /// <tgmath.h>.
  bool is_known_function(const Expr& callee) const {
    return callee.kind == Expr::kVariable && callee.variable->storage == Variable::kGlobal &&
           callee.variable->type->kind == Type::kFunction && !program_.has_generic_math &&
           !callee.variable->hides_another;
  }

  bool add_value(const Expr& expr, bool is_certain) {
    if (!add_type(*expr.type)) return false;
    if (expr.kind == Expr::kVariable || is_element(expr))
      return add_operand({&expr, true, false, is_certain});
    size_t first = 0;
    switch (expr.kind) {
      case Expr::kInteger:
      case Expr::kFloating:
        return true;
      case Expr::kCall:
        if (!is_known_function(*expr.operands[first++])) return false;
        break;
      case Expr::kUnary:
      case Expr::kBinary:
      case Expr::kConditional:
      case Expr::kCast:
        if (expr.op == Op::kComma) return false;
        break;
      default:
        return false;
    }
    const bool chooses = expr.kind == Expr::kConditional || is_logical(expr.op);
    for (size_t k = first; k < expr.operands.size(); ++k) {
      if (!add_value(*expr.operands[k], is_certain && !(chooses && k > 0))) return false;
    }
    return true;
  }

  const Program& program_;
  const Body& body_;
  std::vector<const Expr*> unread_;
};

}  // namespace

bool is_element(const Expr& expr) {
  return expr.kind == Expr::kSubscript || expr.kind == Expr::kMember || expr.op == Op::kDereference;
}

std::optional<VectorForm> vector_form(const Program& program, const Scop& scop, const Statement& statement) {
  EffectReader reader(program, statement.body);
  if (!reader.read()) return std::nullopt;
  const VectorForm& form = reader.form;
  const auto is_read_or_assigned = [&](const Access& access) {
    return access.kind == Access::kRead || std::ranges::any_of(form.operands, [&](const Operand& operand) {
             const Array& array = scop.arrays[access.array];
             return operand.writes &&
                    (operand.expr == access.expr ||
                     (array.is_scalar() && array.variable && operand.expr->variable == array.variable));
           });
  };
  const auto is_own = [&](const Expr* part) { return std::ranges::count(form.own, part->variable) > 0; };
  const auto is_unset = [&](const Operand& operand) {
    const Variable* variable = operand.expr->variable;
    return operand.expr->kind == Expr::kVariable && variable->storage == Variable::kLocal &&
           !statement.body.uses(variable) && !is_own(operand.expr);
  };
  const auto changes_binding = [&](const Operand& operand) {
    return operand.writes && operand.expr->variable && statement.body.binding_of(operand.expr->variable);
  };
  if (!std::ranges::all_of(statement.accesses, is_read_or_assigned) ||
      std::ranges::any_of(form.in_subscripts, is_own) || std::ranges::any_of(form.operands, is_unset) ||
      std::ranges::any_of(form.operands, changes_binding))
    return std::nullopt;
  return std::move(reader.form);
}

}  // namespace polyplay::codegen
