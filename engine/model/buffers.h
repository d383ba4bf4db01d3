// Questions about a schedule's buffers.
#pragma once

#include <vector>

#include "model/scop.h"

namespace polyplay {

/// In the order of the statements, and within one in the order of its accesses.
std::vector<AccessId> accesses_to(const Scop& scop, int array);

inline const Access& access_at(const Scop& scop, AccessId id) {
  return scop.statements[id.statement].accesses[id.access];
}

/// Instance -> elements.
isl::map elements_touched(const Scop& scop, AccessId id);

bool is_used_by(const Buffer& buffer, int statement);

/// Instance -> the cells that its accesses use.
isl::union_map instance_to_cell(const Buffer& buffer);

/// Instance -> the values of the loops from the outermost down to `loop`, for the statement's instances under
/// that loop. None of those loops may have a run-time size. For -1, the region, every instance has no values.
isl::map instance_to_iteration(const Scop& scop, const Node& root, int loop, int statement);

/// { x -> [a…, b…] }, from { x -> [a…] } and { x -> [b…] }.
isl::map side_by_side(const isl::map& first, const isl::map& second);

}  // namespace polyplay
