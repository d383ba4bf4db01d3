#include "dependence/legality.h"

#include <algorithm>

#include "dependence/storage.h"

namespace polyplay {
namespace {

bool runs_at_once(const Loop& loop) { return loop.parallel || loop.vectorize; }

/// Whether two reductions see their element as one kind of number, which through a union they may not.
bool updates_alike(const Statement& first, const Statement& second) {
  const Type& a = *first.body.effect->operands[0]->type;
  const Type& b = *second.body.effect->operands[0]->type;
  return a.kind == b.kind && a.bits == b.bits && a.is_signed == b.is_signed;
}

/// Whether the user lets `loop` reassociate the reduction that this dependence belongs to.
bool is_reassociated(const Scop& scop, const Storage& storage, const Loop& loop,
                     const Dependence& dependence) {
  return storage.can_reassociate(dependence.array) &&
         std::ranges::any_of(loop.reductions, [&](const Reduction& allowed) {
           const auto performs = [&](int statement) {
             const std::optional<Reduction>& own = scop.statements[statement].reduction;
             return own && own->array == allowed.array && own->op == allowed.op;
           };
           return allowed.array == dependence.array && performs(dependence.source) &&
                  performs(dependence.sink) &&
                  updates_alike(scop.statements[dependence.source], scop.statements[dependence.sink]);
         });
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

void check_pairs(const Scop& scop, const Order& order, const Storage& storage, const Dependence& dependence,
                 Order::Pairs pairs, std::vector<Violation>& violations) {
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
    if (concurrent && !is_reassociated(scop, storage, *concurrent, dependence)) {
      report(Violation::kParallel, concurrent->id, order.forward(pairs, depth));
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

}  // namespace

std::vector<Violation> find_violations(const Scop& scop, const Dependences& dependences,
                                       const Schedule& schedule, bool first_only) {
  const Order order(scop, schedule.root);
  const Storage storage(scop, dependences, schedule, order);
  std::vector<Violation> violations;
  // Flow, anti and output dependences between two statements are often one relation.
  std::multimap<std::tuple<int, int, int>, isl::map> kept;
  for (const Dependence& dependence : storage.dependences()) {
    const std::tuple ends(dependence.array, dependence.source, dependence.sink);
    const auto [begin, end] = kept.equal_range(ends);
    if (std::any_of(begin, end, [&](const auto& known) {
          return isl_map_plain_is_equal(known.second.get(), dependence.relation.get()) == isl_bool_true;
        }))
      continue;
    const size_t before = violations.size();
    for (const Order::Pairs& pairs : order.split(dependence.source, dependence.sink, dependence.relation)) {
      check_pairs(scop, order, storage, dependence, pairs, violations);
      if (first_only && !violations.empty()) return violations;
    }
    if (violations.size() == before) kept.emplace(ends, dependence.relation);
  }
  for (const Dependence& dependence : storage.to_leaving()) {
    std::vector<Violation> found;
    for (const Order::Pairs& pairs : order.split(dependence.source, dependence.sink, dependence.relation))
      check_pairs(scop, order, storage, dependence, pairs, found);
    std::ranges::copy_if(found, std::back_inserter(violations),
                         [](const Violation& violation) { return violation.cause != Violation::kParallel; });
  }
  for (const Violation& lost : storage.lost_values()) violations.push_back(lost);
  for_each_node(schedule.root, [&](const Node& node, const std::vector<const Loop*>& around) {
    if (!node.loop || !runs_at_once(*node.loop)) return;
    for (const Dependence& race : storage.sharing(*node.loop, around.size()).races) {
      if (is_reassociated(scop, storage, *node.loop, race)) continue;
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
  std::map<int, LoopFacts> facts;
  for_each_node(schedule.root, [&](const Node& node, const std::vector<const Loop*>& around) {
    if (!node.loop) return;
    Storage::Sharing sharing = storage.sharing(*node.loop, around.size());
    facts[node.loop->id] = {sharing.races.empty(), perfect_depth(node), std::move(sharing.privates)};
  });

  std::map<std::pair<int, int>, isl::map> merged;
  for (const Dependence& dependence : storage.dependences()) {
    const auto [entry, is_new] =
        merged.try_emplace({dependence.source, dependence.sink}, dependence.relation);
    if (!is_new) entry->second = entry->second.unite(dependence.relation);
  }
  for (const auto& [ends, relation] : merged) {
    for (const Order::Pairs& pairs : order.split(ends.first, ends.second, relation)) {
      if (order.shared_depth(pairs) == 0) continue;
      narrow_facts(order, {pairs.first, pairs.second, pairs.relation.coalesce()}, facts);
    }
  }

  for (const PlacedLeaf& leaf : leaves_of(schedule.root)) {
    for (size_t head = 0; head < leaf.loops.size(); ++head) {
      for (size_t k = head + 1; k <= head + leaf.loops[head]->coalesced && k < leaf.loops.size(); ++k) {
        if (!facts[leaf.loops[k]->id].parallel) facts[leaf.loops[head]->id].parallel = false;
      }
    }
  }
  return facts;
}

}  // namespace polyplay
