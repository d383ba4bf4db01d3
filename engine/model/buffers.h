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

/// Whether generated code can send the access to a cell: it is one whole element, which the instance decides.
bool can_use_buffer(const Scop& scop, AccessId id);

/// Whether generated code can name the array's elements outside its statements, to copy them.
bool can_copy_elements(const Array& array);

/// Whether `name[i][j]` in C is element [i, j] of the model's array.
bool is_subscripted_as_declared(const Array& array);

/// Whether the two are one piece of a statement's text: the read and the write of `A[i] += 1`, or the copies
/// that a macro makes of its argument.
bool have_one_text(const Scop& scop, AccessId a, AccessId b);

inline bool is_certain_write(const Access& access) { return access.kind == Access::kWrite && access.exact; }
bool has_uncertain_write(const Scop& scop, const Buffer& buffer);

/// Makes `copies` also copy the elements of one access. Both maps are from its instances: to the iteration
/// and then the cell, and to the element.
void add_copies(std::optional<isl::map>& copies, const isl::map& place, const isl::map& element);

bool is_used_by(const Buffer& buffer, int statement);

/// Instance -> the cells that its accesses use.
isl::union_map instance_to_cell(const Buffer& buffer);

/// Instance -> the values of the loops from the outermost down to `loop`, for the statement's instances under
/// that loop. None of those loops may have a run-time size. For -1, the region, every instance has no values.
isl::map instance_to_iteration(const Scop& scop, const Node& root, int loop, int statement);

/// { x -> [a…, b…] }, from { x -> [a…] } and { x -> [b…] }.
isl::map side_by_side(const isl::map& first, const isl::map& second);

}  // namespace polyplay
