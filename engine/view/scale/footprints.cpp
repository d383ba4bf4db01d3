#include "view/scale/footprints.h"

#include <algorithm>

#include "support/numbers.h"
#include "support/sorting.h"
#include "view/counts/count.h"

namespace polyplay {
namespace {

/// Whether the buffer's copies run within one iteration of the `depth` outermost loops around the leaf.
bool is_copied_within(const Buffer& buffer, const PlacedLeaf& placed, size_t depth) {
  if (!buffer.copy_in && !buffer.copy_out) return false;
  const auto loop = std::ranges::find(placed.loops, buffer.loop, &Loop::id);
  return depth == 0 ||
         (loop != placed.loops.end() && static_cast<size_t>(loop - placed.loops.begin()) + 1 >= depth);
}

}  // namespace

std::vector<Footprint> footprints_around(const Focus& focus, const std::vector<Buffer>& buffers,
                                         size_t depth) {
  std::vector<Footprint> footprints;
  for (const PlacedLeaf& placed : focus.leaves()) {
    const isl::set instances = focus.beside(placed, depth);
    if (instances.is_empty()) continue;
    const std::vector<Access>& accesses = focus.scop().statements[placed.leaf->statement].accesses;
    for (int k = 0; k < std::ssize(accesses); ++k) {
      const Access& access = accesses[k];
      const auto add = [&](const Buffer* buffer, const isl::map& relation) {
        const isl::set elements = instances.apply(at_parameters(relation, focus.parameters()));
        if (elements.tuple_dim() == 0 || elements.is_empty()) return;
        const auto known = std::ranges::find_if(footprints, [&](const Footprint& own) {
          return own.array == access.array && own.buffer == buffer;
        });
        if (known == footprints.end())
          return footprints.push_back({access.array, buffer, elements, access.exact});
        known->elements = known->elements.unite(elements).coalesce();
        known->exact = known->exact && access.exact;
      };
      bool touches_array = true;
      for (const Buffer& buffer : buffers) {
        const auto cells = buffer.cells.find({placed.leaf->statement, k});
        if (cells == buffer.cells.end()) continue;
        if (at_parameters(cells->second.domain(), focus.parameters()).is_disjoint(instances)) continue;
        add(&buffer, cells->second);
        touches_array = touches_array && is_copied_within(buffer, placed, depth);
      }
      if (touches_array) add(nullptr, access.relation);
    }
  }
  sort_by(footprints, [](const Footprint& own) { return std::pair(own.array, own.buffer != nullptr); });
  return footprints;
}

std::optional<long long> lines_holding(const isl::set& elements, long long elements_in_line) {
  const isl::multi_aff same = elements.space().identity_multi_aff_on_domain();
  const int last = static_cast<int>(elements.tuple_dim()) - 1;
  return size_of_set(
      elements.apply(same.set_at(last, same.at(last).scale_down(to_val(elements_in_line)).floor()).as_map()));
}

}  // namespace polyplay
