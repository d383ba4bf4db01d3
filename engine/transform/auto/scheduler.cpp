#include "transform/auto/scheduler.h"

#include <algorithm>

#include "support/deadline.h"
#include "support/extremes.h"
#include "transform/map_to_tree.h"
#include "transform/values.h"

namespace polyplay::transform {
namespace {

constexpr unsigned long kSchedulerOperations = 3'000'000;
/// Larger skews give bounds that cost more than the order gains.
constexpr int kLargestCoefficient = 8;
/// The longest distance, along any loop, at which a dependence still counts as that of a stencil.
constexpr int kStencilReach = 4;

bool uses(const Scop& scop, const PrivateVariable& variable, int statement) {
  return !variable.to_iteration.intersect_domain(scop.statements[statement].domain.space()).is_empty();
}

bool are_short(const isl::set& distances) {
  for (int k = 0; k < static_cast<int>(distances.tuple_dim()); ++k) {
    if (least_along(distances, k).lt(-kStencilReach) || greatest_along(distances, k).gt(kStencilReach))
      return false;
  }
  return true;
}

/// A relation with one constant distance, or a few short ones, without its bounds. That asks no more of a
/// schedule in practice, and spares isl an elimination that takes seconds on a three-dimensional stencil.
isl::map without_bounds_if_uniform(const isl::map& relation) {
  if (relation.domain_tuple_dim() != relation.range_tuple_dim()) return relation;
  isl::map result = isl::map::empty(relation.space());
  relation.foreach_basic_map([&](const isl::basic_map& piece) {
    const isl::id source = relation.domain_tuple_id();
    const isl::set distances = isl::map(piece).set_range_tuple(source).deltas().project_out_all_params();
    const bool uniform = !distances.is_empty() && (distances.is_singleton() || are_short(distances));
    if (!uniform) {
      result = result.unite(piece);
      return;
    }
    // The parameters keep their bounds, which isl needs to bound other distances by them.
    const isl::map step = distances.translation().set_range_tuple(relation.range_tuple_id());
    result = result.unite(step.intersect_params(isl::map(piece).domain().params()));
  });
  return result;
}

class Problem {
 public:
  Problem(Draft& draft, const std::vector<int>& outermost) : draft_(draft), scop_(draft.scop()) {
    for (const int loop : outermost) outermost_.push_back(draft.locate(loop).loop());
    for (const Leaf* leaf : leaves_under(draft.root())) leader_[leaf->statement] = leaf->statement;
    for (const PrivateVariable& variable : draft.subject->dependences.privates) {
      if (!join_users(variable)) spread_.push_back(&variable);
    }
  }

  /// The private variables whose values pass from one loop body to another.
  const std::vector<const PrivateVariable*>& spread() const { return spread_; }

  /// With `expanding`, as if each iteration had its own cell of every private scalar.
  std::vector<TimedLeaf> solve(bool expanding) const {
    isl::union_set domain = isl::union_set::empty(isl_context());
    for (const auto& [statement, leader] : leader_) {
      domain = domain.unite(isl::manage(
          isl_set_set_tuple_id(scop_.statements[statement].domain.copy(), id_of(statement).release())));
    }
    isl::union_map order = isl::union_map::empty(isl_context());
    const auto add = [&](int source, int sink, const isl::map& relation) {
      isl::map led = relation.set_domain_tuple(id_of(source)).set_range_tuple(id_of(sink));
      if (leader_.at(source) == leader_.at(sink))
        led = led.subtract(isl::set::universe(led.space().domain()).identity());
      order = order.unite(without_bounds_if_uniform(led));
    };
    for (const Dependence& dependence : draft_.subject->dependences.value_based) {
      add(dependence.source, dependence.sink, dependence.relation);
    }
    for (const PrivateVariable* variable : spread_) {
      if (!expanding || !scop_.arrays[variable->array].can_expand()) keep_iterations_apart(*variable, add);
    }
    order = order.coalesce();

    isl_ctx* context = isl_context().get();
    isl_options_set_schedule_serialize_sccs(context, 1);
    isl_options_set_schedule_max_coefficient(context, kLargestCoefficient);
    const isl::union_map times = isl::schedule_constraints::on_domain(domain.coalesce())
                                     .set_validity(order)
                                     .set_proximity(order)
                                     .set_coincidence(order)
                                     .compute_schedule()
                                     .map();
    std::vector<TimedLeaf> leaves;
    for (const Leaf* leaf : leaves_under(draft_.root())) {
      const isl::map own =
          times.intersect_domain(scop_.statements[leader_.at(leaf->statement)].domain.space()).as_map();
      const isl::pw_multi_aff time = own.set_domain_tuple(tuple_of(leaf->statement)).as_pw_multi_aff();
      leaves.push_back({*leaf, {}});
      for (unsigned k = 0; k < own.range_tuple_dim(); ++k) {
        leaves.back().time.push_back(
            simplified(time.at(static_cast<int>(k)), isl::set::universe(leaf->instances.space())));
      }
      put_outermost_first(leaves.back());
    }
    return leaves;
  }

 private:
  void put_outermost_first(TimedLeaf& timed) const {
    std::vector<isl::pw_aff> first;
    for (const Loop& loop : outermost_) {
      first.push_back(formula_of(loop, timed.leaf));
      for (isl::pw_aff& value : timed.time) {
        if (constant_of(value.sub(first.back())) == 0) value = constant_on(timed.leaf.instances.space(), 0);
      }
    }
    timed.time.insert(timed.time.begin(), first.begin(), first.end());
  }

  isl::id tuple_of(int statement) const {
    return isl::manage(isl_set_get_tuple_id(scop_.statements[statement].domain.get()));
  }
  isl::id id_of(int statement) const { return tuple_of(leader_.at(statement)); }

  /// Where a temporary lives within a run of neighbouring statements, isl sees them as one, so that no
  /// order parts them.
  bool join_users(const PrivateVariable& variable) {
    std::vector<PlacedLeaf> leaves = leaves_of(draft_.root());
    const auto is_user = [&](const PlacedLeaf& placed) {
      return uses(scop_, variable, placed.leaf->statement);
    };
    while (!leaves.empty() && !is_user(leaves.back())) leaves.pop_back();
    leaves.erase(leaves.begin(), std::ranges::find_if(leaves, is_user));
    const auto is_neighbour = [&](const PlacedLeaf& placed) {
      return placed.loops == leaves[0].loops && !placed.loops.empty() &&
             placed.loops.back()->id == variable.loop;
    };
    if (!std::ranges::all_of(leaves, is_neighbour)) return false;
    for (const PlacedLeaf& placed : leaves) {
      const int old = leader_.at(placed.leaf->statement);
      const int first = leader_.at(leaves[0].leaf->statement);
      for (auto& [statement, leader] : leader_) leader = leader == old ? first : leader;
    }
    return true;
  }

  /// Orders each iteration's uses of the variable before those of the next.
  void keep_iterations_apart(const PrivateVariable& variable,
                             const std::function<void(int, int, const isl::map&)>& add) const {
    std::vector<std::pair<int, isl::map>> users;
    for (const PlacedLeaf& placed : leaves_of(draft_.root())) {
      if (!uses(scop_, variable, placed.leaf->statement)) continue;
      const auto last = std::ranges::find(placed.loops, variable.loop, &Loop::id);
      const LoopPath path(placed.loops.begin(), last == placed.loops.end() ? last : last + 1);
      users.emplace_back(placed.leaf->statement,
                         to_points(path, *placed.leaf).intersect_domain(placed.leaf->instances));
    }
    for (const auto& [source, earlier] : users) {
      for (const auto& [sink, later] : users)
        add(source, sink, isl::manage(isl_map_lex_lt_map(earlier.copy(), later.copy())));
    }
  }

  const Draft& draft_;
  const Scop& scop_;
  std::vector<Loop> outermost_;
  std::map<int, int> leader_;  ///< Statement -> the first of the run that isl sees as one with it.
  std::vector<const PrivateVariable*> spread_;
};

std::optional<Script> attempt(Draft& draft, const Problem& problem, bool expanding) {
  const deadline::Attempt budget(kSchedulerOperations);
  bool is_solved = false;
  try {
    Editor editor(draft);
    const auto solution = problem.solve(expanding);
    is_solved = true;
    editor.draft.root().children = nodes_for(editor.draft, solution);
    const auto lost = [&] {
      return find_violations(draft.scop(), draft.subject->dependences, editor.draft.schedule);
    };
    std::set<int> parted;
    for (const Violation& violation : lost()) {
      const Array& array = draft.scop().arrays[violation.dependence.array];
      const bool is_private = std::ranges::count(draft.subject->dependences.privates,
                                                 violation.dependence.array, &PrivateVariable::array) > 0;
      if (!is_private || !array.can_expand()) return std::nullopt;
      if (parted.insert(violation.dependence.array).second)
        editor.run(make_step(steps::kExpand, {array.name}));
    }
    if (!parted.empty() && !editor.is_legal()) return std::nullopt;
    draft = std::move(editor.draft);
    return editor.script;
  } catch (const isl::exception&) {
    // isl's scheduler fails where its bounds on coefficients leave no solution. Nothing after it may.
    if (is_solved && !WorkBudget::exhausted()) throw;
    return std::nullopt;
  }
}

}  // namespace

std::optional<Script> reschedule(Draft& draft, const std::vector<int>& outermost) {
  const Problem problem(draft, outermost);
  std::optional<Script> expansions = attempt(draft, problem, true);
  return expansions || problem.spread().empty() ? expansions : attempt(draft, problem, false);
}

}  // namespace polyplay::transform
