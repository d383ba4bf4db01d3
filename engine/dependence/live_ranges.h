// Which instances run while a value is alive, under a schedule.
#pragma once

#include "dependence/order.h"

namespace polyplay {

/// A value's life, and the writes that may fall in it.
struct Intrusions {
  isl::map after_write;  ///< The value's write -> the intruders that do not run before it.
  isl::map before_read;  ///< Intruder -> the value's reads that it may precede.

  /// The live ranges that have an intruder.
  isl::map ranges(const isl::map& live) const { return live.intersect(after_write.apply_range(before_read)); }
  /// The value's write -> its intruders.
  isl::map intruders(const isl::map& live) const {
    return after_write.intersect(live.apply_range(before_read.reverse()));
  }
};

/// `live` pairs writes with the reads of their values, and `candidates` pairs the same writes with instances
/// of another leaf that write too, but for the pairs in `harmless`. Absent if none of those can run in
/// between.
std::optional<Intrusions> find_intrusions(const Scop& scop, const Order& order, const Order::Pairs& live,
                                          Order::Pairs candidates,
                                          const std::optional<isl::map>& harmless = {});

}  // namespace polyplay
