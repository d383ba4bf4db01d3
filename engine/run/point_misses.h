// Cache misses on the points of a plot.
#pragma once

#include <vector>

#include "run/cache.h"
#include "view/plot.h"

namespace polyplay::run {

/// Replays the plot's accesses in the order of `layout`, from a cold cache, and counts each instance's misses
/// in the first level. An array takes its declared shape, or failing that the box that the plot touches.
std::vector<int> point_misses(const Scop& scop, const Plot& plot, const Layout& layout,
                              const std::vector<CacheLevel>& cache);

}  // namespace polyplay::run
