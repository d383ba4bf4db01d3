// What a schedule must respect because values share storage, given its expansions and private variables.
//
// Generated code keeps a private variable in one place, so dropping the dependences between its
// iterations is sound only while its *live ranges*, from a write to a read of that value, do not
// interleave (Baghdadi et al., "Improved loop tiling based on the removal of spurious false
// dependences", 2013). Threads get copies of their own wherever no live range leaves an iteration.
#pragma once

#include <vector>

#include "dependence/legality.h"
#include "dependence/order.h"
#include "dependence/uses.h"

namespace polyplay {

class Storage {
 public:
  Storage(const Scop& scop, const Dependences& dependences, const Schedule& schedule, const Order& order);

  /// The memory-based dependences that expansions leave.
  const std::vector<Dependence>& dependences() const { return remaining_; }

  /// Values that would not reach their reads: overwritten by another iteration, or left in another cell.
  std::vector<Violation> lost_values() const;

  /// How the iterations of one loop would share the private variables that they write.
  struct Sharing {
    std::vector<int> privates;      ///< Arrays of which each iteration needs, and can have, a copy.
    std::vector<Dependence> races;  ///< Conflicts between iterations on the others.
  };
  Sharing sharing(const Loop& loop, size_t depth) const;

 private:
  /// A statement's use of a private variable.
  struct Owner {
    const PrivateVariable* variable = nullptr;
    isl::map to_iteration;
  };

  const Owner* private_in(int array, int statement) const;
  isl::map in_one_cell(int array, const isl::map& pairs) const;
  isl::map in_other_iterations(int array, int first, int second) const;
  isl::map find_in_other_iterations(int array, int first, int second) const;
  isl::map overwritten(int array, const Order::Pairs& live, int writer) const;
  bool under(int leaf, const Loop& loop, size_t depth) const;
  isl::map carried(Order::Pairs pairs, const Loop& loop, size_t depth) const;
  bool values_stay_in_iteration(int array, const Loop& loop, size_t depth) const;
  std::vector<Dependence> conflicts_carried(int array, const Loop& loop, size_t depth) const;

  const Scop& scop_;
  const Dependences& dependences_;
  const Schedule& schedule_;
  const Order& order_;
  std::vector<Dependence> remaining_;
  std::map<int, std::vector<Use>> private_uses_;  ///< By array, for those that are private somewhere.
  std::map<std::pair<int, int>, Owner> owners_;   ///< By array and statement.
  mutable std::map<std::tuple<int, int, int>, isl::map> in_other_iterations_;
};

}  // namespace polyplay
