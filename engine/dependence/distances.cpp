// Distance and direction vectors: a dependence summed up as one range for each loop.
#include "dependence/dependences.h"
#include "support/extremes.h"
#include "support/numbers.h"

namespace polyplay {
namespace {

struct Range {
  isl::val least;
  isl::val most;
};

Range range_along(const Order& order, const Order::Pairs& pairs, size_t depth) {
  const isl::set deltas = pairs.relation.apply_domain(order.value(pairs.first, depth).as_map())
                              .apply_range(order.value(pairs.second, depth).as_map())
                              .deltas();
  Range range{least_along(deltas, 0), greatest_along(deltas, 0)};
  if (!order.loop_at(pairs, depth).has_runtime_size()) return range;
  // Both ends may lie in one tile.
  return {range.least.min(to_val(0)), range.most.max(to_val(0))};
}

const char* direction_of(const Range& range) {
  if (range.least.is_pos()) return "<";
  if (range.most.is_neg()) return ">";
  if (range.least.is_zero()) return range.most.is_zero() ? "=" : "<=";
  return range.most.is_zero() ? ">=" : "*";
}

}  // namespace

std::vector<Distance> distances(const Order& order, const Dependence& dependence) {
  const std::vector<Order::Pairs> parts =
      order.split(dependence.source, dependence.sink, dependence.relation);
  std::vector<Distance> vector;
  for (size_t depth = 0; !parts.empty(); ++depth) {
    Range range{isl::val::infty(isl_context()), isl::val::neginfty(isl_context())};
    for (const Order::Pairs& pairs : parts) {
      if (depth >= order.shared_depth(pairs)) return vector;
      const Range part = range_along(order, pairs, depth);
      range = {range.least.min(part.least), range.most.max(part.most)};
    }
    vector.push_back(
        {range.least.eq(range.most) ? try_integer(range.least) : std::nullopt, direction_of(range)});
  }
  return vector;
}

}  // namespace polyplay
