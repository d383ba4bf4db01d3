// Stencils over time. Diamond tiles of time and the outermost dimension can all start at once. Other
// dimensions get plain tiles, but for the innermost: rows stay whole, for vectors and for the prefetcher.
#include <algorithm>

#include "transform/auto/choices.h"
#include "transform/auto/costs.h"
#include "transform/auto/remarks.h"
#include "transform/auto/sizes.h"

namespace polyplay::transform {

bool tile_stencil(Editor& editor, const std::vector<int>& band) {
  const std::vector<AccessStrides> heavy = heavy_statements(editor.draft, band[0]);
  const auto sweeps_again = [&](const AccessStrides& strides) {
    const auto [work, data] = strides.work_and_data(band[0]);
    return strides.is_skewed() && work == band.size() && data + 1 == work &&
           !strides.recurs_along(band.back());
  };
  if (!std::ranges::all_of(heavy, sweeps_again) ||
      std::ranges::any_of(band, [&](int loop) { return is_short(editor.draft, loop); }))
    return false;

  const Sizes sizes(*editor.draft.subject->target);
  const std::string size = std::to_string(band.size() == 2   ? 2 * sizes.row_of_vectors
                                          : band.size() == 3 ? sizes.side
                                                             : sizes.side_of_cubes);
  const std::vector<int> tiled(band.begin(), band.end() - (band.size() > 2 ? 1 : 0));
  const std::string rows = band.size() > 2 ? " Rows stay whole." : "";
  Editor attempt = editor;
  if (why_no_threads(editor.draft.scop()).empty()) {
    attempt.run(steps::kDiamond, {band[0], band[1]}, {{"size", size}});
    for (size_t k = 2; k < tiled.size(); ++k) {
      attempt.run(steps::kTile, {tiled[k]}, {{"size", size}});
      // The tile loop rises above the point loops, which keep their order.
      const int tile = tile_loops_of(attempt.draft, attempt.draft.locate(tiled[k])).back()->id;
      for (size_t outer = k; outer-- > 0;) attempt.run(steps::kInterchange, {tiled[outer], tile});
    }
    if (attempt.is_legal()) {
      editor = std::move(attempt);
      rules::kStencil.applied(
          editor.draft, band[0],
          "This is a stencil over time. Diamond tiles take several steps while their data is in "
          "the cache, and a row of them starts at once." +
              rows);
      return true;
    }
  }
  rules::kStencil.declined(editor.draft, band[0],
                           "Diamond tiles would break a dependence, or cannot have threads.");
  return false;
}

}  // namespace polyplay::transform
