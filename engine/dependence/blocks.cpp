#include "dependence/blocks.h"

#include <algorithm>

namespace polyplay {

isl::map between_whole_blocks(isl::map pairs, const std::vector<Stride>& sources,
                              const std::vector<Stride>& sinks) {
  for (const Stride& source : sources) {
    const auto sink = std::ranges::find(sinks, source.loop, &Stride::loop);
    if (sink == sinks.end()) continue;
    const auto next_block = [](const Stride& stride) {
      return stride.offset.add(stride.step.insert_domain(stride.offset.domain().space()));
    };
    const isl::map same = isl::manage(isl_pw_aff_eq_map(source.offset.copy(), sink->offset.copy()));
    const isl::map later = isl::manage(isl_pw_aff_le_map(next_block(source).release(), sink->offset.copy()));
    const isl::map earlier =
        isl::manage(isl_pw_aff_ge_map(source.offset.copy(), next_block(*sink).release()));
    const isl::set positive = isl::manage(isl_pw_aff_pos_set(source.step.copy())).params();
    pairs = pairs.intersect(same.unite(later.unite(earlier).intersect_params(positive)));
  }
  return pairs;
}

}  // namespace polyplay
