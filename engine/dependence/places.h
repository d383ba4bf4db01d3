// Where each access to an array goes under a schedule: to the array's own element, or to a buffer's cell.
#pragma once

#include <vector>

#include "model/scop.h"

namespace polyplay {

/// Reads, or writes, of one statement that go to one store. Each map is from the instances that do so.
struct PlacedAccess {
  int statement = 0;
  bool writes = false;
  const Buffer* buffer = nullptr;  ///< Null for the array itself.
  isl::map element;                ///< What the source names.
  isl::map place;                  ///< The element again, or the buffer's iteration and then its cell.
  /// The part of `element` that reaches the array: all of it without a buffer, and else what is copied.
  isl::map reaches_array;
  /// It stands for the copies that a buffer makes of another access's elements, in each iteration of a loop.
  /// A copy keeps its order with other iterations as that access does, so it counts as a second access of
  /// the same instance.
  bool is_copy = false;
};

/// The result points into `schedule`.
std::vector<PlacedAccess> place_accesses(const Scop& scop, const Schedule& schedule, int array);

/// The pairs of their instances that touch one place.
isl::map in_one_place(const PlacedAccess& first, const PlacedAccess& second);

}  // namespace polyplay
