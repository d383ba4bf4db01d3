#include "dependence/legality.h"

#include <algorithm>

#include "dependence/reassociation.h"
#include "dependence/storage.h"

namespace polyplay {
namespace {

bool runs_at_once(const Loop& loop) { return loop.parallel || loop.vectorize; }

bool is_reassociated(const Scop& scop, const Order& order, const Storage& storage, const Loop& loop,
                     const Dependence& dependence) {
  return storage.can_reassociate(dependence.array) && is_permitted(scop, order, loop, dependence);
}

bool needs_no_order(const Scop& scop, const Storage& storage, const Dependence& dependence) {
  return commutes(scop, dependence) && storage.can_reassociate(dependence.array);
}

/// The marked loop that runs the iterations at `depth` at once: that loop, or the head of its coalesced
/// group.
const Loop* concurrent_loop(const PlacedLeaf& leaf, size_t depth) {
  for (size_t head = 0; head <= depth; ++head) {
    const Loop& loop = *leaf.loops[head];
    if (runs_at_once(loop) && depth <= head + loop.coalesced) return &loop;
  }
  return nullptr;
}

void check_pairs(const Scop& scop, const Order& order, const Storage& storage, const Lanes& lanes,
                 const Dependence& dependence, Order::Pairs pairs, std::vector<Violation>& violations) {
  const auto report = [&](Violation::Cause cause, int loop, const isl::map& offending) {
    if (!order.occurs(offending)) return;
    violations.push_back({cause, dependence, loop});
    violations.back().dependence.relation = offending.coalesce();
  };
  for (size_t depth = 0; depth < order.shared_depth(pairs); ++depth) {
    if (pairs.relation.is_empty()) return;
    const Loop& loop = order.loop_at(pairs, depth);
    const isl::map backward = order.backward(pairs, depth);
    report(loop.has_runtime_size() ? Violation::kNotPermutable : Violation::kReversed, loop.id, backward);
    const Loop* concurrent = concurrent_loop(order.leaf(pairs.first), depth);
    if (concurrent && !is_reassociated(scop, order, storage, *concurrent, dependence)) {
      report(Violation::kParallel, concurrent->id,
             concurrent == &loop ? lanes.broken(dependence, pairs, depth) : order.forward(pairs, depth));
    }
    pairs = order.tied(pairs, depth);
    if (loop.has_runtime_size() && !backward.is_empty()) pairs.relation = pairs.relation.subtract(backward);
  }
  if (pairs.first >= pairs.second) report(Violation::kReversed, -1, pairs.relation);
}

/// How many loops are perfectly nested from this one inward.
int perfect_depth(const Node& node) {
  return node.children.size() == 1 && node.children[0].loop ? 1 + perfect_depth(node.children[0]) : 1;
}

/// Takes from each loop's facts what these pairs disprove.
void narrow_facts(const Order& order, Order::Pairs pairs, std::map<int, LoopFacts>& facts) {
  const size_t shared = order.shared_depth(pairs);
  // Fewer pairs are tied at each depth, so a loop that none ran backward along stays that way.
  std::vector<bool> never_backward(shared, false);
  for (size_t depth = 0; depth < shared && !pairs.relation.is_empty(); ++depth) {
    LoopFacts& own = facts[order.loop_at(pairs, depth).id];
    for (int inner = 0; inner < own.permutable; ++inner) {
      if (never_backward[depth + inner]) continue;
      never_backward[depth + inner] = !order.occurs(order.backward(pairs, depth + inner));
      if (!never_backward[depth + inner]) own.permutable = inner;
    }
    if (own.parallel) own.parallel = never_backward[depth] && !order.occurs(order.forward(pairs, depth));
    pairs = order.tied(pairs, depth);
  }
}

/// Adds the reduction to each loop that carries a dependence between its updates.
void note_reduction(const Scop& scop, const Order& order, const Dependence& dependence,
                    std::map<int, LoopFacts>& facts) {
  for (Order::Pairs pairs : order.split(dependence.source, dependence.sink, dependence.relation)) {
    for (size_t depth = 0; depth < order.shared_depth(pairs); pairs = order.tied(pairs, depth++)) {
      std::vector<Reduction>& own = facts[order.loop_at(pairs, depth).id].reductions;
      if (std::ranges::count(own, dependence.array, &Reduction::array) == 0 &&
          (order.occurs(order.forward(pairs, depth)) || order.occurs(order.backward(pairs, depth))))
        own.push_back(scop.statements[dependence.source].accumulation_into(dependence.array)->reduction);
    }
  }
}

void note_crossing_lanes(const Order& order, Order::Pairs pairs, std::map<int, LoopFacts>& facts) {
  const std::vector<const Loop*>& first = order.leaf(pairs.first).loops;
  const std::vector<const Loop*>& second = order.leaf(pairs.second).loops;
  if (std::ranges::none_of(first, &Loop::lanes) || second.empty()) return;
  if (first.back()->lanes > 0 && second.back()->lanes > 0) {
    pairs.relation = pairs.relation.subtract(
        isl::manage(isl_pw_aff_eq_map(order.value(pairs.first, first.size() - 1).copy(),
                                      order.value(pairs.second, second.size() - 1).copy())));
  }
  for (size_t depth = 0; depth < order.shared_depth(pairs) && order.occurs(pairs.relation); ++depth) {
    facts[first[depth]->id].keeps_lanes_apart = false;
    pairs = order.tied(pairs, depth);
  }
}

void note_lanes(const Scop& scop, const Order& order, const Storage& storage, const Lanes& lanes,
                const Dependence& dependence, std::map<int, LoopFacts>& facts) {
  const auto is_in_lanes = [&](int leaf) {
    const std::vector<const Loop*>& loops = order.leaf(leaf).loops;
    return !loops.empty() && loops.back()->vectorize && !loops.back()->parallel;
  };
  if (std::ranges::none_of(order.leaves_of_statement(dependence.source), is_in_lanes)) return;
  for (Order::Pairs pairs : order.split(dependence.source, dependence.sink, dependence.relation)) {
    if (!is_in_lanes(pairs.first) || order.shared_depth(pairs) < order.leaf(pairs.first).loops.size())
      continue;
    const size_t depth = order.shared_depth(pairs) - 1;
    const Loop& loop = order.loop_at(pairs, depth);
    if (is_reassociated(scop, order, storage, loop, dependence)) continue;
    for (size_t outer = 0; outer < depth; ++outer) pairs = order.tied(pairs, outer);
    facts[loop.id].lanes = std::max(facts[loop.id].lanes, lanes.order_needed(dependence, pairs, depth));
  }
}

}  // namespace

std::vector<Violation> find_violations(const Scop& scop, const Dependences& dependences,
                                       const Schedule& schedule, Wanted wanted) {
  const Order order(scop, schedule.root);
  const Storage storage(scop, dependences, schedule, order);
  const Lanes lanes(scop, dependences, schedule, order);
  std::vector<Violation> violations;
  // Flow, anti and output dependences between two statements are often one relation.
  std::multimap<std::tuple<int, int, int>, isl::map> kept;
  for (const Dependence& dependence : storage.dependences()) {
    if (needs_no_order(scop, storage, dependence)) continue;
    const std::tuple ends(dependence.array, dependence.source, dependence.sink);
    const auto [begin, end] = kept.equal_range(ends);
    if (std::any_of(begin, end, [&](const auto& known) {
          return isl_map_plain_is_equal(known.second.get(), dependence.relation.get()) == isl_bool_true;
        }))
      continue;
    const size_t before = violations.size();
    for (const Order::Pairs& pairs : order.split(dependence.source, dependence.sink, dependence.relation)) {
      check_pairs(scop, order, storage, lanes, dependence, pairs, violations);
      if (wanted != Wanted::kAll && !violations.empty()) return violations;
    }
    // Lanes may keep an anti dependence and break another that has the same pairs.
    if (violations.size() == before && dependence.kind != Dependence::kAnti)
      kept.emplace(ends, dependence.relation);
  }
  for (const Dependence& dependence : storage.to_leaving()) {
    std::vector<Violation> found;
    for (const Order::Pairs& pairs : order.split(dependence.source, dependence.sink, dependence.relation))
      check_pairs(scop, order, storage, lanes, dependence, pairs, found);
    std::ranges::copy_if(found, std::back_inserter(violations),
                         [](const Violation& violation) { return violation.cause != Violation::kParallel; });
  }
  if (wanted != Wanted::kFirstAfterMarking)
    std::ranges::move(storage.lost_values(), std::back_inserter(violations));
  for_each_node(schedule.root, [&](const Node& node, const std::vector<const Loop*>& around) {
    if (!node.loop || !runs_at_once(*node.loop)) return;
    for (const Dependence& race : storage.races(*node.loop, around.size())) {
      if (is_reassociated(scop, order, storage, *node.loop, race)) continue;
      violations.push_back({Violation::kParallel, race, node.loop->id});
    }
  });
  return violations;
}

isl::map violated_pairs(const std::vector<Violation>& violations, const Dependence& dependence) {
  isl::map pairs = isl::map::empty(dependence.relation.space());
  for (const Violation& violation : violations) {
    const Dependence& broken = violation.dependence;
    if (broken.kind == dependence.kind && broken.array == dependence.array &&
        broken.source == dependence.source && broken.sink == dependence.sink) {
      pairs = pairs.unite(broken.relation);
    }
  }
  return pairs;
}

std::map<int, LoopFacts> loop_facts(const Scop& scop, const Dependences& dependences,
                                    const Schedule& schedule) {
  const Order order(scop, schedule.root);
  const Storage storage(scop, dependences, schedule, order);
  const Lanes lanes(scop, dependences, schedule, order);
  std::map<int, LoopFacts> facts;
  for_each_node(schedule.root, [&](const Node& node, const std::vector<const Loop*>& around) {
    if (!node.loop) return;
    Storage::Sharing sharing = storage.sharing(*node.loop, around.size());
    facts[node.loop->id] = {!sharing.has_race, perfect_depth(node), std::move(sharing.privates)};
  });

  std::map<std::pair<int, int>, isl::map> merged;
  for (const Dependence& dependence : storage.dependences()) {
    if (needs_no_order(scop, storage, dependence)) {
      note_reduction(scop, order, dependence, facts);
      continue;
    }
    note_lanes(scop, order, storage, lanes, dependence, facts);
    const auto [entry, is_new] =
        merged.try_emplace({dependence.source, dependence.sink}, dependence.relation);
    if (!is_new) entry->second = entry->second.unite(dependence.relation);
  }
  for (const auto& [ends, relation] : merged) {
    for (const Order::Pairs& pairs : order.split(ends.first, ends.second, relation)) {
      if (order.shared_depth(pairs) == 0) continue;
      const Order::Pairs simple{pairs.first, pairs.second, pairs.relation.coalesce()};
      narrow_facts(order, simple, facts);
      note_crossing_lanes(order, simple, facts);
    }
  }
  for (const Dependence& dependence : storage.to_leaving()) {
    for (const Order::Pairs& pairs : order.split(dependence.source, dependence.sink, dependence.relation))
      note_crossing_lanes(order, pairs, facts);
  }

  for (const PlacedLeaf& leaf : leaves_of(schedule.root)) {
    for (size_t head = 0; head < leaf.loops.size(); ++head) {
      for (size_t k = head + 1; k <= head + leaf.loops[head]->coalesced && k < leaf.loops.size(); ++k) {
        if (!facts[leaf.loops[k]->id].parallel) facts[leaf.loops[head]->id].parallel = false;
        LoopFacts& whole = facts[leaf.loops[head]->id];
        for (const Reduction& reduction : facts[leaf.loops[k]->id].reductions) {
          if (std::ranges::count(whole.reductions, reduction.array, &Reduction::array) == 0)
            whole.reductions.push_back(reduction);
        }
      }
    }
  }
  return facts;
}

bool reduces_into_array(const Scop& scop, const LoopFacts& facts) {
  return std::ranges::any_of(facts.reductions,
                             [&](const Reduction& own) { return !scop.arrays[own.array].is_scalar(); });
}

}  // namespace polyplay
