#include "view/scale/focus.h"

#include <algorithm>

#include "support/diagnostic.h"
#include "support/extremes.h"
#include "support/numbers.h"
#include "view/constraints.h"
#include "view/counts/count.h"
#include "view/instances.h"
#include "view/loop_values.h"

namespace polyplay {
namespace {

constexpr long long kTilesAlongLoop = 2;
/// At this size, a square of doubles is larger than a first-level and most second-level caches.
constexpr long long kSmallestRealSize = 256;

long long real_size(const Node& root) {
  long long size = kSmallestRealSize;
  for_each_node(root, [&](const Node& node, const std::vector<const Loop*>&) {
    if (node.loop && node.loop->tile && node.loop->tile->extent < INT32_MAX / kTilesAlongLoop)
      size = std::max(size, kTilesAlongLoop * node.loop->tile->extent);
  });
  return size;
}

/// Each coordinate in turn is as near to that of `wanted`, or else to the middle, as the earlier ones allow.
Point point_near(isl::set set, const Point& wanted) {
  Point point;
  for (int k = 0; k < static_cast<int>(set.tuple_dim()); ++k) {
    const isl::set values = set.apply(set.space().identity_multi_aff_on_domain().at(k).as_map());
    const isl::val middle = least_along(values, 0).add(greatest_along(values, 0)).div(2).ceil();
    point.push_back(value_near(values, k < std::ssize(wanted) ? wanted[k] : try_integer(middle).value_or(0)));
    set = only_point(set, point);
  }
  return point;
}

}  // namespace

Focus::Focus(const Scop& scop, const Node& root, const FocusWish& wish)
    : scop_(scop),
      parameters_(all_parameters(scop, root, wish.parameters, real_size(root))),
      root_(at_tile_sizes(root, parameters_)),
      leaves_(leaves_of(root_)) {
  // The leaf that has the wanted instance comes first, then one of the wanted statement, then the largest.
  std::optional<std::tuple<bool, bool, long long>> best;
  for (size_t k = 0; k < leaves_.size(); ++k) {
    const isl::set instances = at_parameters(leaves_[k].leaf->instances, parameters_);
    if (!box_around(instances)) continue;
    const bool is_wanted = leaves_[k].leaf->statement == wish.statement;
    const bool has_instance = is_wanted && wish.instance.size() == instances.tuple_dim() &&
                              !only_point(instances, wish.instance).is_empty();
    const std::tuple merit(has_instance, is_wanted, size_of_set(instances).value_or(0));
    if (best && merit <= *best) continue;
    best = merit;
    leaf_ = k;
  }
  if (!best)
    throw Error(Failure::kUsage, "no-instance", "No statement runs a finite number of times at these sizes.");
  instance_ = point_near(at_parameters(leaf().leaf->instances, parameters_),
                         std::get<1>(*best) ? wish.instance : Point());
}

isl::map Focus::iterations(const PlacedLeaf& placed, size_t depth) const {
  return at_parameters(loop_values(placed, depth), parameters_);
}

isl::set Focus::beside(const PlacedLeaf& placed, size_t depth) const {
  if (shared_depth(placed, leaf()) < depth) return isl::set::empty(iterations(placed, 0).domain().space());
  const isl::map own = iterations(leaf(), depth);
  const isl::set values = only_point(own.domain(), instance_).apply(own);
  return iterations(placed, depth).intersect_range(values).domain().coalesce();
}

std::optional<std::pair<Point, Point>> box_around(const isl::set& set) {
  if (set.is_empty()) return std::nullopt;
  std::pair<Point, Point> box;
  for (int k = 0; k < static_cast<int>(set.tuple_dim()); ++k) {
    const std::optional<long long> least = try_integer(least_along(set, k));
    const std::optional<long long> greatest = try_integer(greatest_along(set, k));
    if (!least || !greatest) return std::nullopt;
    box.first.push_back(*least);
    box.second.push_back(*greatest);
  }
  return box;
}

std::vector<Polygon> polygons_of(const isl::set& set, int across, int down) {
  const isl::multi_aff same = set.space().identity_multi_aff_on_domain();
  const isl::multi_aff shadow =
      isl::multi_aff(same.at(across)).flat_range_product(down < 0 ? same.at(0).scale(0) : same.at(down));
  std::vector<Polygon> polygons;
  set.apply(shadow.as_map()).coalesce().foreach_basic_set([&](const isl::basic_set& piece) {
    if (piece.is_empty()) return;
    Polygon& polygon = polygons.emplace_back();
    for (const auto& [is_equality, row] :
         constraints_of(isl::manage(isl_basic_set_remove_divs(piece.copy())))) {
      polygon.push_back(row);
      if (is_equality) polygon.push_back({-row[0], -row[1], -row[2]});
    }
  });
  return polygons;
}

}  // namespace polyplay
