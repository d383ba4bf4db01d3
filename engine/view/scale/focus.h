// A schedule at sizes too large to list its points, seen from one instance. That instance picks one iteration
// of each loop around it, and so one tile at each level.
#pragma once

#include <optional>
#include <vector>

#include "model/scop.h"
#include "support/points.h"

namespace polyplay {

struct FocusWish {
  ParameterValues parameters;  ///< The others get values at which each loop has several tiles.
  /// By default the statement is the one that runs most often, and the instance is in the middle of its
  /// domain.
  std::optional<int> statement;
  Point instance;  ///< If it is not one, the nearest is taken.
};

class Focus {
 public:
  /// Throws Error if no statement runs at these values.
  Focus(const Scop& scop, const Node& root, const FocusWish& wish);
  Focus(const Focus&) = delete;  // Its leaves point into its tree.
  Focus& operator=(const Focus&) = delete;

  const Scop& scop() const { return scop_; }
  const ParameterValues& parameters() const { return parameters_; }
  const std::vector<PlacedLeaf>& leaves() const { return leaves_; }
  const PlacedLeaf& leaf() const { return leaves_[leaf_]; }
  const Point& instance() const { return instance_; }

  /// { instance -> [the values of the `depth` outermost loops] }, without parameters.
  isl::map iterations(const PlacedLeaf& placed, size_t depth) const;
  /// The instances of `placed` that share the focus's iteration of the `depth` outermost loops.
  isl::set beside(const PlacedLeaf& placed, size_t depth) const;

 private:
  const Scop& scop_;
  ParameterValues parameters_;
  Node root_;
  std::vector<PlacedLeaf> leaves_;
  size_t leaf_ = 0;
  Point instance_;
};

/// The least box around a set without parameters. Absent if it is empty, or has no bound.
std::optional<std::pair<Point, Point>> box_around(const isl::set& set);

/// A convex polygon: the points where a·x + b·y + c >= 0 for each [a, b, c].
using Polygon = std::vector<Point>;

/// The convex parts of a set's shadow on dimensions `across` (x) and `down` (y), with the holes of strides
/// filled. Where `down` is negative, y is 0.
std::vector<Polygon> polygons_of(const isl::set& set, int across, int down);

}  // namespace polyplay
