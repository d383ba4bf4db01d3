#include "view/layout.h"

#include <algorithm>
#include <span>

#include "support/diagnostic.h"
#include "support/sorting.h"

namespace polyplay {
namespace {

/// Instance -> the values of the loops around the leaf.
isl::map loop_values(const PlacedLeaf& placed) {
  isl::map values = isl::manage(isl_map_from_domain(placed.leaf->instances.copy()));
  for (const Loop* loop : placed.loops) {
    isl::map value = value_on(*loop, *placed.leaf).as_map();
    values = isl::manage(isl_map_flat_range_product(values.release(), value.release()));
  }
  return values;
}

/// Numbers the fronts, walking the instances in the order in which they run.
struct FrontCounter {
  const std::vector<PlacedLeaf>& leaves;
  const std::map<int, LoopFacts>& facts;
  const std::vector<Point>& times;
  Layout& layout;

  /// `run` agrees on the coordinates of time before `level`. Returns the step after its last.
  int count(std::span<const int> run, size_t level, int start) const {
    if (level == times[run[0]].size()) {
      for (const int instance : run) layout.front[instance] = start;
      return start + 1;
    }
    const bool together =
        level % 2 == 1 && facts.at(leaves[layout.nest[run[0]]].loops[level / 2]->id).parallel;
    int end = start;
    while (!run.empty()) {
      size_t length = 1;
      while (length < run.size() && times[run[length]][level] == times[run[0]][level]) ++length;
      end = std::max(end, count(run.first(length), level + 1, together ? start : end));
      run = run.subspan(length);
    }
    return end;
  }
};

}  // namespace

Layout lay_out(const Instances& instances, const Node& root, const std::map<int, LoopFacts>& facts) {
  const size_t size = instances.size();
  Layout layout{
      {}, std::vector<int>(size), std::vector<Point>(size), std::vector<int>(size), std::vector<int>(size)};
  std::vector<Point> times(size);  // In 2d+1 form.
  const std::vector<PlacedLeaf> leaves = leaves_of(root);
  for (const PlacedLeaf& placed : leaves) {
    std::vector<int>& nest = layout.nests.emplace_back();
    for (const Loop* loop : placed.loops) nest.push_back(loop->id);

    auto rows = instances.images(placed.leaf->statement, loop_values(placed), size);
    if (!rows)
      throw Error(Failure::kLimit, "plot-limit", "The points of this order lie too far apart to plot.");
    for (auto& [instance, values] : *rows) {
      Point& time = times[instance] = {placed.positions[0]};
      for (size_t k = 0; k < values.size(); ++k) {
        time.insert(time.end(), {values[k], placed.positions[k + 1]});
        if (placed.loops[k]->descending) values[k] = -values[k];
      }
      layout.nest[instance] = static_cast<int>(layout.nests.size()) - 1;
      layout.values[instance] = std::move(values);
    }
  }

  const std::vector<size_t> sorted =
      sorted_indices(size, [&](size_t a, size_t b) { return times[a] < times[b]; });
  std::vector<int> in_order(sorted.begin(), sorted.end());
  for (size_t place = 0; place < size; ++place) layout.time[in_order[place]] = static_cast<int>(place);
  // An instance that a given schedule leaves out has no time, and sorts first.
  const auto timed = std::ranges::find_if(in_order, [&](int instance) { return !times[instance].empty(); });
  if (timed != in_order.end())
    FrontCounter{leaves, facts, times, layout}.count({timed, in_order.end()}, 0, 0);
  return layout;
}

}  // namespace polyplay
