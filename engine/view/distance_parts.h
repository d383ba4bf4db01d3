// A dependence taken apart by its distance vectors, where these are a few constants.
//
// In `A[i][j] = A[i][j-1] + A[i-1][j+1]` one flow dependence joins S to itself, and its distance along each
// loop varies. Its two parts have the distances (0, 1) and (1, -1), and each comes from one of the reads.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "dependence/dependences.h"
#include "support/points.h"

namespace polyplay {

struct DistancePart {
  Point distance;
  Dependence dependence;  ///< With only the pairs at that distance.
  /// The accesses of the source and of the sink that meet in such a pair: `A[i][j]` and `A[i][j - 1]`.
  std::vector<std::pair<std::string, std::string>> accesses;
};

/// In lexicographic order of the distances along the `depth` outermost loops of `order`, which lie around
/// both ends. Empty if there are many, as where a distance depends on a parameter.
std::vector<DistancePart> parts_by_distance(const Scop& scop, const Order& order,
                                            const Dependence& dependence, size_t depth);

}  // namespace polyplay
