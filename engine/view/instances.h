// The statement instances that a plot shows: a region's domains at fixed parameter values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/scop.h"
#include "support/points.h"

namespace polyplay {

/// How many loops are around the statement with the most.
size_t deepest_nest(const Scop& scop);

/// `wanted`, in the region's order. A parameter that it lacks gets a value in `allowed` near `target`.
ParameterValues choose_parameters(const Scop& scop, const ParameterValues& wanted, long long target,
                                  isl::set allowed);

/// Instances are numbered by statement, then by their iterators.
class Instances {
 public:
  /// Past `limit` instances, keeps the corner of each domain in which all iterators are near their least.
  Instances(const Scop& scop, ParameterValues parameters, size_t limit);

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
