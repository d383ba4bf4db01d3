#include "dependence/lanes.h"

#include <algorithm>

#include "support/extremes.h"
#include "support/numbers.h"

namespace polyplay {
namespace {

/// Whether the statement's one store is the last thing that it does.
bool loads_before_it_stores(const Statement& statement) {
  const Expr* effect = statement.body.effect;
  const auto stores = [](const Access& access) { return access.kind != Access::kRead; };
  return !statement.boxed && effect != nullptr && effect->kind == Expr::kAssign &&
         std::ranges::count_if(statement.accesses, stores) == 1 &&
         statement.accesses.back().expr == effect->operands[0].get();
}

bool may_branch(const Statement& statement) {
  const auto chooses = [](const Expr& part) {
    return part.kind == Expr::kConditional || is_logical(part.op);
  };
  return statement.boxed || statement.length >= Statement::kHelper || statement.body.effect == nullptr ||
         has_part(*statement.body.effect, chooses);
}

/// Whether each step of the leaf's innermost loop moves the access to a neighbour in its row.
bool is_contiguous(const Order& order, int leaf, const Access& access) {
  const PlacedLeaf& placed = order.leaf(leaf);
  const isl::set& instances = placed.leaf->instances;
  Order::Pairs steps{leaf, leaf,
                     isl::manage(isl_map_from_domain_and_range(instances.copy(), instances.copy()))};
  const size_t depth = placed.loops.size() - 1;
  for (size_t outer = 0; outer < depth; ++outer) steps.relation = order.equal(steps, outer);
  const isl::pw_aff& value = order.value(leaf, depth);
  const isl::map next = steps.relation.intersect(isl::manage(
      isl_pw_aff_eq_map(value.add_constant(to_val(placed.loops.back()->step)).release(), value.copy())));
  const isl::set moves = next.apply_domain(access.relation).apply_range(access.relation).deltas();
  const int last = static_cast<int>(moves.tuple_dim()) - 1;
  for (int k = 0; k <= last; ++k) {
    const isl::val least = least_along(moves, k);
    if (!least.eq(greatest_along(moves, k)) || !least.abs().eq(k == last ? 1 : 0)) return false;
  }
  return last >= 0 && !moves.is_empty();
}

/// Those of the carried pairs that may be in one vector: all, unless the loop has a safe length.
isl::map within_one_vector(const Order& order, const Order::Pairs& pairs, size_t depth) {
  const Loop& loop = order.loop_at(pairs, depth);
  const isl::map carried = order.forward(pairs, depth);
  if (loop.safe_length == 0 || loop.has_runtime_size()) return carried;
  const isl::pw_aff end =
      order.value(pairs.first, depth).add_constant(to_val(loop.safe_length).mul(to_val(loop.step)));
  return carried.intersect(
      isl::manage(isl_pw_aff_gt_map(end.copy(), order.value(pairs.second, depth).copy())));
}

}  // namespace

const Buffer* Lanes::buffer_of(const Loop& loop, int array) const {
  const auto found = std::ranges::find_if(schedule_.buffers, [&](const Buffer& buffer) {
    return buffer.loop == loop.id && buffer.array == array;
  });
  return found == schedule_.buffers.end() ? nullptr : &*found;
}

bool Lanes::is_forward(const Dependence& dependence, const Order::Pairs& pairs, const Loop& loop) const {
  // The lanes of a private variable are copies, among which no value passes.
  if (std::ranges::count(dependences_.privates, dependence.array, &PrivateVariable::array) > 0) return false;
  const Statement& source = scop_.statements[dependence.source];
  const bool is_anti = dependence.kind == Dependence::kAnti;
  const Buffer* buffer = buffer_of(loop, dependence.array);
  if (!buffer)
    return pairs.first < pairs.second ||
           (pairs.first == pairs.second && is_anti && loads_before_it_stores(source));
  for (int k = 0; k < std::ssize(source.accesses); ++k) {
    const Access& access = source.accesses[k];
    if (access.array == dependence.array && access.kind == Access::kRead &&
        !buffer->cells.contains({dependence.source, k}))
      return false;
  }
  return is_anti;
}

isl::map Lanes::broken(const Dependence& dependence, const Order::Pairs& pairs, size_t depth) const {
  const Loop& loop = order_.loop_at(pairs, depth);
  const bool is_innermost = order_.leaf(pairs.first).loops.size() == depth + 1 &&
                            order_.leaf(pairs.second).loops.size() == depth + 1;
  if (!loop.vectorize || loop.parallel || !is_innermost) return order_.forward(pairs, depth);
  return is_forward(dependence, pairs, loop) ? isl::map::empty(pairs.relation.space())
                                             : within_one_vector(order_, pairs, depth);
}

LaneOrder Lanes::order_needed(const Dependence& dependence, const Order::Pairs& pairs, size_t depth) const {
  if (!order_.occurs(order_.forward(pairs, depth))) return LaneOrder::kIndependent;
  if (!order_.occurs(within_one_vector(order_, pairs, depth))) return LaneOrder::kFarApart;
  const Loop& loop = order_.loop_at(pairs, depth);
  // A store cannot move ahead of a load that it takes its value from.
  const bool follows_data = pairs.first == pairs.second && !buffer_of(loop, dependence.array);
  for (int index = 0; index < std::ssize(scop_.statements); ++index) {
    const Statement& statement = scop_.statements[index];
    for (const int leaf : order_.leaves_of_statement(index)) {
      if (std::ranges::count(order_.leaf(leaf).loops, &loop) == 0) continue;
      if (may_branch(statement) || order_.leaf(leaf).loops.size() > depth + 1) return LaneOrder::kFragile;
      for (const Access& access : statement.accesses) {
        if (!follows_data && access.array == dependence.array && !is_contiguous(order_, leaf, access))
          return LaneOrder::kFragile;
      }
    }
  }
  return LaneOrder::kInOrder;
}

}  // namespace polyplay
