// The statement instances that a plot shows: a region's domains at fixed parameter values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/scop.h"
#include "support/points.h"

namespace polyplay {

/// Of a non-empty set of one dimension: the least value from `target` up, or else the greatest.
long long value_near(const isl::set& values, long long target);

/// How many loops are around the statement with the most.
size_t deepest_nest(const Scop& scop);

/// `wanted`, in the region's order. A parameter that it lacks gets a value in `allowed` near `target`.
ParameterValues choose_parameters(const Scop& scop, const ParameterValues& wanted, long long target,
                                  isl::set allowed);

/// The same with the run-time tile sizes of a schedule after them, and then any other integer that it uses.
ParameterValues all_parameters(const Scop& scop, const Node& root, ParameterValues wanted, long long target);
/// `parameters` has each of the tree's run-time tile sizes.
Node at_tile_sizes(const Node& root, const ParameterValues& parameters);

/// Instances are numbered by statement, then by their iterators.
class Instances {
 public:
  /// Past `limit` instances, keeps the corner of each domain in which all iterators are near their least,
  /// moved on as far as it takes to reach the iterators in `reach`.
  Instances(const Scop& scop, ParameterValues parameters, size_t limit, const Point& reach = {});

  size_t size() const { return iterators_.size(); }
  int statement(size_t instance) const { return statements_[instance]; }
  const Point& iterators(size_t instance) const { return iterators_[instance]; }
  std::optional<int> find(int statement, const Point& iterators) const;

  /// Each kept instance of `statement` with each of its images. Absent past `limit` of them.
  std::optional<std::vector<std::pair<int, Point>>> images(int statement, const isl::map& relation,
                                                           size_t limit) const;
  /// The pairs of `relation` whose ends are both kept, in order.
  std::optional<std::vector<std::pair<int, int>>> pairs(int source, int sink, const isl::map& relation,
                                                        size_t limit) const;

  /// By statement, whether kept or not.
  const std::vector<std::optional<long long>>& counts() const { return counts_; }
  /// How many values of each iterator are kept, if not all.
  std::optional<long long> corner() const { return corner_; }

 private:
  ParameterValues parameters_;
  std::vector<isl::set> kept_;  ///< By statement.
  std::vector<int> starts_;     ///< By statement: its first instance. The last entry is the total.
  std::vector<int> statements_;
  std::vector<Point> iterators_;
  std::vector<std::optional<long long>> counts_;
  std::optional<long long> corner_;
};

}  // namespace polyplay
