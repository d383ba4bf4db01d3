// Which statements touch each array, and how.
#pragma once

#include <vector>

#include "model/scop.h"

namespace polyplay {

/// All that one statement does to one array, as instance -> elements. Any of the maps may be empty.
struct Use {
  int statement = 0;
  isl::map reads;
  isl::map writes;          ///< Certain or not.
  isl::map certain_writes;  ///< The part of `writes` that ends an older value's life.
};

/// By array, in the order of the statements.
std::vector<std::vector<Use>> uses_by_array(const Scop& scop);

/// The pairs of instances, in either order, that touch one element through these maps.
inline isl::map meeting(const isl::map& first, const isl::map& second) {
  return first.apply_range(second.reverse());
}

}  // namespace polyplay
