#include "dependence/live_ranges.h"

#include <algorithm>

namespace polyplay {
namespace {

/// Whether one instance of it may write something, and then still read.
bool reads_after_writing(const Statement& statement) {
  const auto writes = [](const Access& access) { return access.kind != Access::kRead; };
  const Expr* effect = statement.body.effect;
  return !effect || effect->kind != Expr::kAssign || std::ranges::count_if(statement.accesses, writes) > 1;
}

}  // namespace

std::optional<Intrusions> find_intrusions(const Scop& scop, const Order& order, const Order::Pairs& live,
                                          Order::Pairs candidates, const std::optional<isl::map>& harmless) {
  const int intruder = candidates.second;
  // Skip the loops that no live range leaves: the intruder has to be in the same iteration of those.
  const size_t with_intruder = order.shared_depth(candidates);
  size_t depth = 0;
  for (; depth < order.shared_depth(live) && order.equal(live, depth).is_equal(live.relation); ++depth) {
    if (depth == with_intruder) return std::nullopt;
  }
  const isl::set& intruders = order.leaf(intruder).leaf->instances;
  candidates.relation = candidates.relation.intersect_range(intruders);
  for (size_t outer = 0; outer < depth; ++outer) candidates = order.tied(candidates, outer);
  if (harmless) candidates.relation = candidates.relation.subtract(*harmless);
  isl::map after_write = order.before(candidates, depth);
  if (intruder == live.first)
    after_write = after_write.unite(candidates.relation.intersect(intruders.identity()));
  if (after_write.is_empty()) return std::nullopt;

  const Leaf& reader = *order.leaf(live.second).leaf;
  const isl::map any = isl::manage(isl_map_from_domain_and_range(intruders.copy(), reader.instances.copy()));
  isl::map before_read = order.before({intruder, live.second, any}, depth);
  if (intruder == live.second && reads_after_writing(scop.statements[reader.statement]))
    before_read = before_read.unite(intruders.identity());
  return Intrusions{after_write, before_read};
}

}  // namespace polyplay
