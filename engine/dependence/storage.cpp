#include "dependence/storage.h"

#include <algorithm>

namespace polyplay {
namespace {

/// The part of `function` that is defined on the space of `instances`, if any.
std::optional<isl::map> part_on(const isl::union_map& function, const isl::space& instances) {
  const isl::union_map part = function.intersect_domain(instances);
  if (part.is_empty()) return std::nullopt;
  return part.as_map();
}

}  // namespace

Storage::Storage(const Scop& scop, const Dependences& dependences, const Schedule& schedule,
                 const Order& order)
    : scop_(scop), dependences_(dependences), schedule_(schedule), order_(order) {
  for (Dependence dependence : dependences.memory_based) {
    dependence.relation = in_one_cell(dependence.array, dependence.relation);
    remaining_.push_back(dependence);
  }
  if (dependences.privates.empty()) return;
  const std::vector<std::vector<Use>> uses = uses_by_array(scop);
  for (const PrivateVariable& variable : dependences.privates) {
    private_uses_[variable.array] = uses[variable.array];
    for (const Use& use : uses[variable.array]) {
      const isl::space instances = scop.statements[use.statement].domain.space();
      if (const std::optional<isl::map> part = part_on(variable.to_iteration, instances))
        owners_.insert({{variable.array, use.statement}, {&variable, *part}});
    }
  }
}

const Storage::Owner* Storage::private_in(int array, int statement) const {
  const auto found = owners_.find({array, statement});
  return found == owners_.end() ? nullptr : &found->second;
}

/// The pairs that use the same cell of an expansion, or both the variable itself.
isl::map Storage::in_one_cell(int array, const isl::map& pairs) const {
  isl::map kept = pairs;
  for (const Expansion& expansion : schedule_.expansions) {
    if (expansion.array != array) continue;
    const std::optional<isl::map> first = part_on(expansion.cell, pairs.space().domain());
    const std::optional<isl::map> second = part_on(expansion.cell, pairs.space().range());
    if (!first && !second) continue;
    if (!first || !second || !first->space().range().is_equal(second->space().range())) {
      return isl::map::empty(pairs.space());
    }
    kept = kept.intersect(meeting(*first, *second));
  }
  return kept;
}

/// The pairs of instances of two statements whose dependences were dropped because the array is private.
isl::map Storage::in_other_iterations(int array, int first, int second) const {
  isl::map& known = in_other_iterations_[{array, first, second}];
  if (known.is_null()) known = find_in_other_iterations(array, first, second);
  return known;
}

isl::map Storage::find_in_other_iterations(int array, int first, int second) const {
  const isl::set& firsts = scop_.statements[first].domain;
  const isl::set& seconds = scop_.statements[second].domain;
  const isl::map all = isl::manage(isl_map_from_domain_and_range(firsts.copy(), seconds.copy()));
  const Owner* owner = private_in(array, first);
  const Owner* other = private_in(array, second);
  if (!owner || !other) return isl::map::empty(all.space());
  if (owner->variable != other->variable) return in_one_cell(array, all);
  return in_one_cell(array, all.subtract(meeting(owner->to_iteration, other->to_iteration)));
}

/// The live ranges inside which an instance of leaf `writer`, from another iteration, would run.
isl::map Storage::overwritten(int array, const Order::Pairs& live, int writer) const {
  const auto statement = [&](int leaf) { return order_.leaf(leaf).leaf->statement; };
  const isl::map apart = in_other_iterations(array, statement(live.first), statement(writer));
  if (apart.is_empty()) return isl::map::empty(live.relation.space());
  // Skip the loops that no live range leaves: the intruder has to be in the same iteration of those.
  const size_t with_writer = shared_depth(order_.leaf(live.first), order_.leaf(writer));
  size_t depth = 0;
  for (; depth < order_.shared_depth(live) && order_.equal(live, depth).is_equal(live.relation); ++depth) {
    if (depth == with_writer) return isl::map::empty(live.relation.space());
  }
  const isl::set& intruders = order_.leaf(writer).leaf->instances;
  Order::Pairs early{live.first, writer, apart.intersect_range(intruders)};
  for (size_t outer = 0; outer < depth; ++outer) early = order_.tied(early, outer);
  const isl::map after_write = order_.before(early, depth);
  if (after_write.is_empty()) return isl::map::empty(live.relation.space());

  const isl::set& readers = order_.leaf(live.second).leaf->instances;
  const isl::map any = isl::manage(isl_map_from_domain_and_range(intruders.copy(), readers.copy()));
  const isl::map before_read = order_.before({writer, live.second, any}, depth);
  return live.relation.intersect(after_write.apply_range(before_read));
}

std::vector<Violation> Storage::lost_values() const {
  std::vector<Violation> violations;
  for (const Dependence& flow : dependences_.value_based) {
    if (flow.kind != Dependence::kFlow) continue;
    isl::map lost = isl::map::empty(flow.relation.space());
    if (!schedule_.expansions.empty()) lost = flow.relation.subtract(in_one_cell(flow.array, flow.relation));
    const auto uses = private_uses_.find(flow.array);
    if (uses != private_uses_.end()) {
      for (const Order::Pairs& live : order_.split(flow.source, flow.sink, flow.relation)) {
        for (const Use& use : uses->second) {
          if (use.writes.is_empty()) continue;
          for (const int writer : order_.leaves_of_statement(use.statement)) {
            lost = lost.unite(overwritten(flow.array, live, writer));
          }
        }
      }
    }
    if (!order_.occurs(lost)) continue;
    violations.push_back({Violation::kInterleaved, flow, -1});
    violations.back().dependence.relation = lost.coalesce();
  }
  return violations;
}

bool Storage::under(int leaf, const Loop& loop, size_t depth) const {
  const std::vector<const Loop*>& loops = order_.leaf(leaf).loops;
  return depth < loops.size() && loops[depth] == &loop;
}

/// The pairs under `loop` that it, or a loop coalesced with it, carries.
isl::map Storage::carried(Order::Pairs pairs, const Loop& loop, size_t depth) const {
  for (size_t outer = 0; outer < depth; ++outer) pairs = order_.tied(pairs, outer);
  isl::map found = isl::map::empty(pairs.relation.space());
  for (size_t k = depth; k <= depth + loop.coalesced && k < order_.shared_depth(pairs); ++k) {
    found = found.unite(order_.forward(pairs, k)).unite(order_.backward(pairs, k));
  }
  return found;
}

bool Storage::values_stay_in_iteration(int array, const Loop& loop, size_t depth) const {
  if (scop_.arrays[array].indirect_use) return false;  // A pointer could lead to another thread's copy.
  for (const Use& use : private_uses_.at(array)) {
    const auto inside = [&](int leaf) { return under(leaf, loop, depth); };
    if (std::ranges::any_of(order_.leaves_of_statement(use.statement), inside) &&
        !private_in(array, use.statement)) {
      return false;
    }
  }
  for (const Dependence& flow : dependences_.value_based) {
    if (flow.kind != Dependence::kFlow || flow.array != array) continue;
    for (const Order::Pairs& live : order_.split(flow.source, flow.sink, flow.relation)) {
      const bool from_inside = under(live.first, loop, depth);
      if (from_inside != under(live.second, loop, depth)) return false;
      if (!from_inside) continue;
      for (size_t k = 0; k <= depth + loop.coalesced && k < order_.shared_depth(live); ++k) {
        if (order_.occurs(live.relation.subtract(order_.equal(live, k)))) return false;
      }
    }
  }
  return true;
}

/// The dropped dependences on a private array that `loop` would carry.
std::vector<Dependence> Storage::conflicts_carried(int array, const Loop& loop, size_t depth) const {
  std::vector<Use> inside;
  for (const Use& use : private_uses_.at(array)) {
    const auto is_inside = [&](int leaf) { return under(leaf, loop, depth); };
    if (std::ranges::any_of(order_.leaves_of_statement(use.statement), is_inside)) inside.push_back(use);
  }
  std::vector<Dependence> conflicts;
  for (const Use& writer : inside) {
    for (const Use& other : inside) {
      const isl::map apart = in_other_iterations(array, writer.statement, other.statement);
      if (apart.is_empty()) continue;
      const bool writes_too = !other.writes.is_empty();
      const isl::map meet =
          meeting(writer.writes, writes_too ? other.writes.unite(other.reads) : other.reads);
      if (meet.is_empty()) continue;
      const isl::map dropped = meet.intersect(apart);
      for (const Order::Pairs& pairs : order_.split(writer.statement, other.statement, dropped)) {
        if (!under(pairs.first, loop, depth) || !under(pairs.second, loop, depth)) continue;
        const isl::map racing = carried(pairs, loop, depth);
        if (!order_.occurs(racing)) continue;
        const Dependence::Kind kind = writes_too ? Dependence::kOutput : Dependence::kFlow;
        conflicts.push_back({kind, array, writer.statement, other.statement, racing});
      }
    }
  }
  return conflicts;
}

Storage::Sharing Storage::sharing(const Loop& loop, size_t depth) const {
  Sharing sharing;
  for (const auto& [array, uses] : private_uses_) {
    const std::vector<Dependence> conflicts = conflicts_carried(array, loop, depth);
    if (conflicts.empty()) continue;
    if (values_stay_in_iteration(array, loop, depth)) {
      sharing.privates.push_back(array);
    } else {
      sharing.races.insert(sharing.races.end(), conflicts.begin(), conflicts.end());
    }
  }
  return sharing;
}

}  // namespace polyplay
