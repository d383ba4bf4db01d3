// Chooses tiles, the order of loops and register tiles for one nest, and marks its parallel loops.
#pragma once

#include "transform/editor.h"

namespace polyplay::transform {

/// Absent to let each band have the sizes that suit it, or none. 0 for no tiles.
using TileSize = std::optional<long long>;

/// Whether tiles would keep data in the cache that the loops as they stand could not.
bool has_band_worth_tiling(Draft& draft);

/// Whether a statement does more work than it touches data, so that some order of it could be tiled.
bool has_reuse(Draft& draft);

/// Takes the steps. The caller judges the result.
void improve_locality(Editor& editor, TileSize size);

/// Marks each outermost parallel loop, and each innermost one for vectors.
void mark_loops(Editor& editor);

}  // namespace polyplay::transform
