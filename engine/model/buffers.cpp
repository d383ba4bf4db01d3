#include "model/buffers.h"

#include <algorithm>
#include <stdexcept>

namespace polyplay {

std::vector<AccessId> accesses_to(const Scop& scop, int array) {
  std::vector<AccessId> found;
  for (int statement = 0; statement < std::ssize(scop.statements); ++statement) {
    const std::vector<Access>& accesses = scop.statements[statement].accesses;
    for (int access = 0; access < std::ssize(accesses); ++access) {
      if (accesses[access].array == array) found.push_back({statement, access});
    }
  }
  return found;
}

isl::map elements_touched(const Scop& scop, AccessId id) {
  return access_at(scop, id).relation.intersect_domain(scop.statements[id.statement].domain);
}

bool is_used_by(const Buffer& buffer, int statement) {
  const auto first = buffer.cells.lower_bound({statement, 0});
  return first != buffer.cells.end() && first->first.statement == statement;
}

isl::union_map instance_to_cell(const Buffer& buffer) {
  isl::union_map all = isl::union_map::empty(isl_context());
  for (const auto& [id, cell] : buffer.cells) all = all.unite(cell);
  return all;
}

isl::map instance_to_iteration(const Scop& scop, const Node& root, int loop, int statement) {
  const isl::set& domain = scop.statements[statement].domain;
  if (loop < 0) return isl::manage(isl_map_from_domain(domain.copy()));
  std::optional<isl::map> all;
  for (const PlacedLeaf& placed : leaves_of(root)) {
    const auto last = std::ranges::find(placed.loops, loop, &Loop::id);
    if (last == placed.loops.end()) continue;
    if (!all) all = isl::map::empty(domain.space().add_unnamed_tuple(last - placed.loops.begin() + 1));
    if (placed.leaf->statement != statement) continue;
    isl::map values = isl::manage(isl_map_from_domain(placed.leaf->instances.copy()));
    for (auto at = placed.loops.begin(); at <= last; ++at)
      values = side_by_side(values, value_on(**at, *placed.leaf).as_map());
    all = all->unite(values);
  }
  if (!all) throw std::logic_error("a buffer lasts for a loop that the schedule does not have");
  return *all;
}

isl::map side_by_side(const isl::map& first, const isl::map& second) {
  return isl::manage(
      isl_map_reset_tuple_id(isl_map_flat_range_product(first.copy(), second.copy()), isl_dim_out));
}

}  // namespace polyplay
