// What a schedule must respect because of where it keeps values: in buffers, or in private variables.
//
// Each read must get the value of its original source, and what is live after the region must end where it
// did. That holds if
//
//   1. two accesses to one element keep their order wherever they use one place;
//   2. each value gets from its write to its read: in one place, or through the array by copy statements. A
//      value from before the region is copied in, and one that outlives the region is copied out;
//   3. no *stranger* writes that place during the *live range* from the write to the read. Strangers share a
//      place although no dependence orders them: two elements that have one cell, or two iterations' uses of
//      a private variable (Baghdadi et al., "Improved loop tiling based on the removal of spurious false
//      dependences", 2013);
//   4. strangers do not run at once, unless each thread can have a copy of its own.
//
// An array with no buffer that is private nowhere has no strangers, and only its dependences count.
#pragma once

#include <vector>

#include "dependence/legality.h"
#include "dependence/order.h"
#include "dependence/places.h"

namespace polyplay {

class Storage {
 public:
  Storage(const Scop& scop, const Dependences& dependences, const Schedule& schedule, const Order& order);

  /// Rule 1: the memory-based dependences between accesses that use one place.
  const std::vector<Dependence>& dependences() const { return remaining_; }
  /// The same for Dependences::to_leaving.
  const std::vector<Dependence>& to_leaving() const { return to_leaving_; }

  /// Rules 2 and 3: the values that would not get to where they are needed.
  std::vector<Violation> lost_values() const;

  /// Rule 4: how the iterations of one loop would share the places that strangers write.
  struct Sharing {
    std::vector<int> privates;  ///< Arrays of which each iteration needs, and can have, a copy.
    bool has_race = false;      ///< Iterations conflict on some other array.
  };
  Sharing sharing(const Loop& loop, size_t depth) const;
  /// Those conflicts.
  std::vector<Dependence> races(const Loop& loop, size_t depth) const;

  /// Whether threads can each take a part of a reduction into the array. Copies would overwrite the others'.
  bool can_reassociate(int array) const;

 private:
  /// A statement's use of a private variable.
  struct Owner {
    const PrivateVariable* variable = nullptr;
    isl::map to_iteration;
  };
  /// The pairs that use one place, but for those that a dependence orders. The difference has many pieces, so
  /// it is taken last.
  struct Strangers {
    isl::map in_one_place;
    isl::map ordered;
  };
  using AccessPair = std::pair<const PlacedAccess*, const PlacedAccess*>;

  const Owner* private_in(int array, int statement) const;
  bool stays_private(const Dependence& flow) const;
  bool has_buffer(int array) const;
  std::vector<AccessPair> ends_of(const Dependence& dependence) const;
  Dependence in_shared_places(Dependence dependence) const;
  isl::map in_one_lifetime(const PlacedAccess& first, const PlacedAccess& second) const;
  isl::map misplaced(const Dependence& dependence) const;
  void add_uncopied(int array, bool writes, std::vector<Violation>& violations) const;
  const Strangers& strangers(int array, const PlacedAccess& first, const PlacedAccess& second) const;
  isl::map interleaved(const Dependence& flow) const;
  bool under(int leaf, const Loop& loop, size_t depth) const;
  bool is_used_under(int statement, const Loop& loop, size_t depth) const;
  isl::map carried(Order::Pairs pairs, const Loop& loop, size_t depth) const;
  bool can_have_copies(int array, const Loop& loop, size_t depth) const;
  std::vector<Dependence> conflicts_carried(int array, const Loop& loop, size_t depth, bool first_only) const;

  const Scop& scop_;
  const Dependences& dependences_;
  const Schedule& schedule_;
  const Order& order_;
  std::vector<Dependence> remaining_;
  std::vector<Dependence> to_leaving_;
  std::map<int, std::vector<PlacedAccess>> accesses_;  ///< By array, for those with a buffer or private.
  std::map<std::pair<int, int>, Owner> owners_;        ///< By array and statement.
  mutable std::map<AccessPair, Strangers> strangers_;
};

}  // namespace polyplay
