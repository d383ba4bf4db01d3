// Compares statement instances under a schedule, one loop at a time.
//
// Pairs of instances are followed down the loops around both. At each loop some pairs are *carried*
// (their values differ, which settles their order) and the rest stay *tied*. Pairs that are still tied
// below the last shared loop run in the order of the code.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "dependence/valid_parameters.h"
#include "model/scop.h"

namespace polyplay {

/// Points into the tree, which must outlive it. Leaves are numbered in the order of the code.
class Order {
 public:
  /// One leaf's instances paired with another's.
  struct Pairs {
    int first = 0;
    int second = 0;
    isl::map relation;
  };

  Order(const Scop& scop, const Node& root);

  const PlacedLeaf& leaf(int index) const { return leaves_[index]; }
  const std::vector<int>& leaves_of_statement(int statement) const { return by_statement_[statement]; }
  size_t shared_depth(const Pairs& pairs) const;
  const Loop& loop_at(const Pairs& pairs, size_t depth) const { return *leaves_[pairs.first].loops[depth]; }

  /// Cuts a relation between two statements into its parts between their leaves.
  std::vector<Pairs> split(int source, int sink, const isl::map& relation) const;

  /// The pairs in which the first has the smaller, or the greater, value at the loop at `depth`.
  isl::map forward(const Pairs& pairs, size_t depth) const;
  isl::map backward(const Pairs& pairs, size_t depth) const;
  isl::map equal(const Pairs& pairs, size_t depth) const;
  /// The pairs that may be in one iteration of that loop. With a run-time tile size, any pair may.
  Pairs tied(const Pairs& pairs, size_t depth) const;

  /// The pairs whose first may run before their second, given that they are tied above `depth`.
  isl::map before(Pairs pairs, size_t depth = 0) const;

  /// Whether `relation` has a pair for some valid parameter values.
  bool occurs(const isl::map& relation) const { return valid_.admit_some_of(relation); }

  /// Instance -> value of the loop at `depth`.
  const isl::pw_aff& value(int leaf, size_t depth) const;

 private:
  enum Comparison { kLess, kGreater, kEqual };
  isl::map select(const Pairs& pairs, size_t depth, Comparison comparison) const;
  int form_of(int leaf, size_t depth) const;

  ValidParameters valid_;
  std::vector<PlacedLeaf> leaves_;
  std::vector<std::vector<int>> by_statement_;
  mutable std::map<std::pair<int, size_t>, isl::pw_aff> values_;
  /// The distinct values, without their statements' names. Most statements in a loop share one, and so they
  /// share its comparisons.
  mutable std::vector<isl::pw_aff> forms_;
  mutable std::map<std::pair<int, size_t>, int> form_indices_;
  mutable std::map<std::tuple<int, int, Comparison>, isl::map> comparisons_;
  /// A relation and its selected part, by the relation's address, which holding it keeps from being reused.
  /// Questions about each of a nest's loops follow the same pairs down the loops around it.
  mutable std::map<std::tuple<isl_map*, int, int, Comparison>, std::pair<isl::map, isl::map>> selections_;
};

}  // namespace polyplay
