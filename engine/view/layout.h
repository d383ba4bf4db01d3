// Where one schedule puts each instance: its loops' values, and when it runs.
#pragma once

#include <map>
#include <vector>

#include "dependence/legality.h"
#include "view/instances.h"

namespace polyplay {

struct Layout {
  std::vector<std::vector<int>> nests;  ///< By leaf: the ids of the loops around it.
  // The rest is by instance.
  std::vector<int> nest;
  std::vector<Point> values;  ///< Of the loops' variables, so negated for a descending loop.
  std::vector<int> time;
  std::vector<int> front;   ///< Its step when all iterations of each parallel loop start together.
  std::vector<int> misses;  ///< Empty unless a cache has been simulated.
};

/// `root` has no run-time tile sizes left.
Layout lay_out(const Instances& instances, const Node& root, const std::map<int, LoopFacts>& facts);

}  // namespace polyplay
