#include "model/regions/team.h"

#include <algorithm>

namespace polyplay::model {

Team::Team(const Function& function, const FunctionFacts& facts, const Construct& loop,
           std::vector<const Construct*> path, const Pragma& pragma)
    : function_(function), facts_(facts), loop_(loop), path_(std::move(path)), pragma_(pragma) {
  for (const Block& block : function.blocks) {
    for_each_expr(block, [&](const Expr& part) {
      if (assigned_by(part) != nullptr && path_.back()->range.contains(part.range))
        assignments_.push_back(&part);
    });
  }
}

bool Team::is_private(const Variable* variable) const {
  return (variable->storage == Variable::kLocal && path_.back()->range.contains(variable->range)) ||
         std::ranges::count(pragma_.privates, variable) > 0 ||
         std::ranges::count(pragma_.reductions, variable, &Pragma::Reduction::variable) > 0;
}

bool Team::is_uniform(const Variable* variable) const {
  Variables assumed;
  return !may_skip_statements(*path_.back(), false) && is_uniform(variable, assumed);
}

bool Team::is_uniform(const Variable* variable, Variables& assumed) const {
  if (!assumed.insert(variable).second) return true;
  const auto assigns_it = [&](const Expr* assignment) { return assigned_by(*assignment) == variable; };
  if (!is_private(variable)) {
    return !variable->is_thread_local &&
           (variable->type->kind == Type::kArray || variable->type->is_const ||
            (!facts_.is_exposed(variable) && std::ranges::none_of(assignments_, assigns_it)));
  }
  if (!is_symbolic(*variable->type) || facts_.is_exposed(variable) || variable->may_be_written_unseen ||
      std::ranges::count(pragma_.reductions, variable, &Pragma::Reduction::variable) > 0)
    return false;
  return std::ranges::all_of(lengths_in(*variable->type),
                             [&](const Expr* length) { return is_uniform(*length, assumed); }) &&
         std::ranges::all_of(assignments_, [&](const Expr* assignment) {
           return !assigns_it(assignment) ||
                  (is_on_common_way(assignment->range) && is_uniform(*assignment, assumed));
         });
}

/// Memory does not count as uniform, since another thread may change it between two threads' loads.
bool Team::is_uniform(const Expr& value, Variables& assumed) const {
  bool is_same = true;
  for_each_expr(value, [&](const Expr& part) {
    const bool is_load =
        part.kind == Expr::kSubscript || part.kind == Expr::kMember || part.op == Op::kDereference;
    is_same = is_same && !(is_load && part.type->kind != Type::kArray) && part.kind != Expr::kCall &&
              part.kind != Expr::kOpaque &&
              (part.kind != Expr::kVariable || is_uniform(part.variable, assumed));
  });
  return is_same;
}

/// Whether the text is a whole instruction that is a plain statement of a block round the loop, or a clause
/// of a loop round it.
bool Team::is_on_common_way(SourceRange text) const {
  const auto holds_it = [&](const Construct& construct) { return construct.range.contains(text); };
  const Construct& around =
      **std::ranges::find_if(path_, [&](const Construct* own) { return holds_it(*own); });
  const auto child = std::ranges::find_if(around.children, holds_it);
  if (child != around.children.end() &&
      (around.kind != Construct::kCompound || !child->children.empty() || !child->pragmas.empty()))
    return false;
  return std::ranges::any_of(function_.blocks, [&](const Block& block) {
    return std::ranges::any_of(
        block.instructions, [&](const Instruction& own) { return own.effect && own.effect->range == text; });
  });
}

/// Whether one thread may jump over statements on the way. A `break` is harmless: all threads have to take
/// it, or they would not meet the loop equally often.
bool Team::may_skip_statements(const Construct& construct, bool in_other_loop) const {
  if (construct.kind == Construct::kJump && !in_other_loop) {
    const std::vector<BlockId>& targets = function_.blocks[construct.entry].terminator.targets;
    return std::ranges::none_of(path_, [&](const Construct* own) {
      return own->header >= 0 && std::ranges::count(targets, own->exit) > 0;
    });
  }
  const bool is_other = !construct.range.contains(loop_.range) || &construct == &loop_;
  const bool catches = construct.header >= 0 || construct.kind == Construct::kSwitch;
  if (!is_other && (construct.kind == Construct::kSwitch || !construct.label.empty())) return true;
  return std::ranges::any_of(construct.children, [&](const Construct& child) {
    return (!is_other && !child.label.empty() && &child != &loop_) ||
           may_skip_statements(child, in_other_loop || (is_other && catches));
  });
}

}  // namespace polyplay::model
