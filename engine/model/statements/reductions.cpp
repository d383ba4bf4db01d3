#include "model/statements/reductions.h"

#include <algorithm>

#include "model/statements/update_forms.h"

namespace polyplay::model {
namespace {

/// Appends the operands of the commas at the top of `expr`.
void add_effects(const Expr& expr, std::vector<const Expr*>& effects) {
  if (expr.op != Op::kComma) return effects.push_back(&expr);
  for (const ExprPtr& operand : expr.operands) add_effects(*operand, effects);
}

class AccumulationFinder {
 public:
  AccumulationFinder(const Program& program, const Flow& flow, const std::vector<const Item*>& items,
                     const Statement& statement, const std::vector<Array>& arrays)
      : program_(program), flow_(flow), items_(items), statement_(statement), arrays_(arrays) {}

  std::vector<Accumulation> run() {
    for (const Item* item : items_) {
      const FlowNode& node = flow_.nodes[item->node];
      if (item->instruction != nullptr || item->expr == nullptr || item->expr != node.choice ||
          node.is_switch())
        continue;
      for (const bool outcome : {true, false}) add_extremum(*item, outcome);
    }
    for (const Item* item : items_) {
      for (const Expr* effect : effects_of(*item)) {
        if (matched_.contains(effect)) continue;
        const std::optional<UpdateForm> form = match_update(program_, *effect);
        if (form && !is_plain_store(*form)) add(*form);
        if (!form) add_last_value(*effect);
      }
    }
    for (const auto& [array, own] : found_) {
      if (!accounts_for_all(own)) spoiled_.insert(array);
    }
    std::vector<Accumulation> all;
    const auto is_spoiled = [&](int array) { return spoiled_.contains(array); };
    for (auto& [array, own] : found_) {
      if (!is_spoiled(array) && std::ranges::none_of(own.group, is_spoiled)) all.push_back(std::move(own));
    }
    return all;
  }

 private:
  /// The expressions of an instruction whose values nothing uses.
  static std::vector<const Expr*> effects_of(const Item& item) {
    std::vector<const Expr*> effects;
    if (item.instruction != nullptr && item.instruction->declares == nullptr && item.expr != nullptr)
      add_effects(*item.expr, effects);
    return effects;
  }

  /// `A[i] = 0` is no flag: the model knows just when and where it stores.
  bool is_plain_store(const UpdateForm& form) const {
    return form.op[0] == '=' && !statement_.boxed && statement_.accesses.back().exact;
  }

  /// A variable that the model tracks has accesses that no expression names.
  bool is_of_tracked_variable(const Access& access) const {
    const Array& array = arrays_[access.array];
    return access.expr == nullptr && array.is_scalar() && array.variable != nullptr &&
           std::ranges::any_of(items_,
                               [&](const Item* item) { return item->variables.contains(array.variable); });
  }

  /// Negative for a variable of the statement's own.
  int array_written_by(const Expr& update) const {
    const Expr& target = *update.operands[0];
    const auto found = std::ranges::find_if(statement_.accesses, [&](const Access& access) {
      return access.kind != Access::kRead &&
             (access.expr == &target || (target.kind == Expr::kVariable && is_of_tracked_variable(access) &&
                                         arrays_[access.array].variable == target.variable));
    });
    return found == statement_.accesses.end() ? kNone : found->array;
  }

  void add(const UpdateForm& form, const std::vector<int>& group = {}) {
    const int array = array_written_by(*form.update);
    if (array == kNone) return;
    matched_.insert(form.update);
    const auto [entry, is_new] = found_.try_emplace(
        array,
        Accumulation{{array, form.op}, form.exactness, {}, {}, group, !group.empty() && form.takes_ties});
    Accumulation& own = entry->second;
    own.updates.push_back(form.update);
    own.uses.insert(own.uses.end(), form.uses.begin(), form.uses.end());
    if (own.exactness != form.exactness || !group.empty()) own.exactness = Accumulation::kNever;
    if (own.reduction.op != form.op || (!is_new && !(group.empty() && own.group.empty())) ||
        !is_same_number(*own.target().type, *form.update->operands[0]->type)) {
      spoiled_.insert(array);
      spoiled_.insert(group.begin(), group.end());
    }
  }

  /// The effects on the straight path from one successor of a branch to where its arms meet. Absent if that
  /// path branches, declares or can be entered from elsewhere.
  std::optional<std::vector<const Expr*>> arm(NodeId branch, bool outcome) const {
    std::vector<const Expr*> effects;
    const NodeId end = flow_.nodes[branch].post_dominator;
    bool is_shared = false;
    for (NodeId id = flow_.nodes[branch].successors[outcome ? 0 : 1]; id != end;) {
      const FlowNode& node = flow_.nodes[id];
      is_shared |= node.predecessors.size() > 1;
      if (node.successors.size() != 1 || node.successors[0] <= id || (is_shared && !node.is_empty()))
        return std::nullopt;
      for (const Item* item : items_) {
        if (item->node != id) continue;
        if (effects_of(*item).empty()) return std::nullopt;
        add_effects(*item->expr, effects);
      }
      id = node.successors[0];
    }
    return effects;
  }

  /// Whether a position may be computed in iterations that the original passes over.
  bool is_harmless_value(const Expr& value) const {
    bool is_harmless = is_plain_arithmetic(value);
    for_each_part(value, [&](const Expr& part) {
      for (const Access& access : statement_.accesses)
        is_harmless &= access.expr != &part || access.relation.is_single_valued();
    });
    return is_harmless;
  }

  /// `if (… && e > x) { x = e; p = …; }`, with nothing on the other arm.
  void add_extremum(const Item& branch, bool outcome) {
    const std::optional<std::vector<const Expr*>> taken = arm(branch.node, outcome);
    if (!taken || arm(branch.node, !outcome) != std::vector<const Expr*>()) return;
    const Expr* test = branch.expr;
    if (test->op == (outcome ? Op::kAnd : Op::kOr)) test = test->operands[1].get();
    std::optional<UpdateForm> extremum;
    std::vector<UpdateForm> positions;
    for (const Expr* effect : *taken) {
      std::optional<UpdateForm> form = match_tested_extremum(program_, *test, outcome, *effect);
      if (form && !extremum) {
        extremum = std::move(form);
        continue;
      }
      if (effect->kind != Expr::kAssign || effect->op != Op::kNone ||
          !is_harmless_value(*effect->operands[1]) || !is_symbolic(*effect->type) ||
          may_have_effect(*effect->operands[0]))
        return;
      positions.push_back(
          {effect, Accumulation::kPosition, Accumulation::kNever, {effect->operands[0].get()}});
    }
    if (!extremum) return;
    if (positions.empty()) return add(*extremum);
    // In `if (e < D[i]) { D[i] = e; changed = 1; }`, the flag is worth more than the minimum.
    const auto is_flag = [&](const UpdateForm& position) {
      const std::optional<UpdateForm> form = match_update(program_, *position.update);
      return form && form->op[0] == '=';
    };
    if (extremum->update->operands[0]->kind != Expr::kVariable && std::ranges::all_of(positions, is_flag))
      return;
    std::vector<int> group{array_written_by(*extremum->update)};
    for (const UpdateForm& position : positions) group.push_back(array_written_by(*position.update));
    if (!extremum->holds_values || std::ranges::count(group, kNone) > 0) return;
    add(*extremum, group);
    for (const UpdateForm& position : positions) add(position, group);
  }

  /// `if (c) p = e;` leaves the position of the last iteration that passes a test.
  void add_last_value(const Expr& effect) {
    if (!statement_.boxed || effect.kind != Expr::kAssign || effect.op != Op::kNone ||
        !is_symbolic(*effect.type) || effect.operands[0]->kind != Expr::kVariable || effect.type->is_volatile)
      return;
    add({&effect, Accumulation::kPosition, Accumulation::kNever, {effect.operands[0].get()}},
        {array_written_by(effect)});
  }

  /// Whether the updates are all that the statement does with the array.
  bool accounts_for_all(const Accumulation& own) const {
    const auto is_use = [&](const Expr* expr) { return std::ranges::count(own.uses, expr) > 0; };
    const int array = own.reduction.array;
    bool is_all = true;
    for (const Access& access : statement_.accesses) {
      // A use that also touches another array may overlap that one.
      if (access.array != array) is_all &= !is_use(access.expr);
      if (access.array != array || is_use(access.expr)) continue;
      if (!is_of_tracked_variable(access)) return false;
      for (const Item* item : items_) {
        const auto check = [&](const Expr& part) {
          is_all &= part.variable != arrays_[array].variable || is_use(&part);
        };
        if (item->expr != nullptr) for_each_expr(*item->expr, check);
        if (item->instruction == nullptr || item->instruction->declares == nullptr) continue;
        for (const Expr* length : lengths_in(*item->instruction->declares->type))
          for_each_expr(*length, check);
      }
    }
    return is_all;
  }

  const Program& program_;
  const Flow& flow_;
  const std::vector<const Item*>& items_;
  const Statement& statement_;
  const std::vector<Array>& arrays_;
  std::map<int, Accumulation> found_;  ///< By array.
  std::set<int> spoiled_;
  std::set<const Expr*> matched_;
};

}  // namespace

std::vector<Accumulation> find_accumulations(const Program& program, const Flow& flow,
                                             const std::vector<const Item*>& items,
                                             const Statement& statement, const std::vector<Array>& arrays) {
  if (statement.accesses.empty()) return {};
  return AccumulationFinder(program, flow, items, statement, arrays).run();
}

}  // namespace polyplay::model
