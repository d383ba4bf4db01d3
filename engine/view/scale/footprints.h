// The memory that one iteration of a loop touches: of each array, and of each buffer that stands in for one.
#pragma once

#include <vector>

#include "view/scale/focus.h"

namespace polyplay {

struct Footprint {
  int array = 0;                   ///< Index in Scop::arrays.
  const Buffer* buffer = nullptr;  ///< Set if the elements are this buffer's cells.
  isl::set elements;
  bool exact = true;  ///< False where `elements` only covers what is touched.
};

/// For the focus's iteration of the `depth` outermost loops, with all the statements in it. Scalars are left
/// out. An access through a buffer touches its array only if the buffer is filled or emptied within that
/// iteration.
std::vector<Footprint> footprints_around(const Focus& focus, const std::vector<Buffer>& buffers,
                                         size_t depth);

/// How many cache lines hold the elements, if each row starts a line.
std::optional<long long> lines_holding(const isl::set& elements, long long elements_in_line);

}  // namespace polyplay
