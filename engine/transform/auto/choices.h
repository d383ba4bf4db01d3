// The choices of `auto`, in the order in which it makes them. Each takes steps on the nest or nests of one
// editor. Only `improve_locality` may leave an illegal order, for its caller to find. Each leaves remarks.
#pragma once

#include "transform/auto/costs.h"
#include "transform/auto/remarks.h"
#include "transform/auto/sizes.h"

namespace polyplay::transform {

/// Absent to let each band have the sizes that suit it, or none. 0 for no tiles.
using TileSize = std::optional<long long>;

/// Cuts loops that are serial only where they meet an outer loop's variable (pivots.cpp).
void cut_at_pivots(Editor& editor);

/// Chooses tiles and the order of loops (locality.cpp).
void improve_locality(Editor& editor, TileSize size);

/// A triangular band, taken a block of pivots at a time.
struct Blocks {
  int interior = 0;        ///< The outermost loop of the part that holds no pivot, and most of the work.
  std::vector<int> edges;  ///< Those of the other parts.
};

/// Absent, with no step taken, for a band of another kind (pivots.cpp).
std::optional<Blocks> block_triangle(Editor& editor, const std::vector<int>& band);

/// False, with no step taken, for a band that is no skewed stencil over time (stencil.cpp).
bool tile_stencil(Editor& editor, const std::vector<int>& band);

/// Fuses and delays the nests that pass temporary arrays on, and returns the arrays that can then be
/// contracted (pipelines.cpp).
std::set<int> fuse_pipelines(Editor& editor);
/// Comes last, since the cells that stay alive depend on the order and on the marks.
void contract_temporaries(Editor& editor, const std::set<int>& arrays);

/// Why two neighbouring outermost loops should stay apart. Absent if each makes one pass over the rows of the
/// same array (fusion.cpp).
std::optional<std::string> reason_not_to_fuse(Draft& draft, int first, int second);
/// Fuses the editor's two outermost loops, unless that costs a parallel loop which both have.
void fuse_passes(Editor& editor);

/// Jams loops into the innermost ones, and promotes those (registers.cpp).
void tile_for_registers(Editor& editor);

/// Marks each outermost parallel loop, and each innermost one for vectors (marking.cpp).
void mark_loops(Editor& editor);

/// Whether the region has too little work, whatever its parameters are, for any step that has a fixed cost.
bool is_always_small(const Draft& draft);

/// Leaves small inputs to the original code, if the steps so far have a fixed cost.
void bypass_small_inputs(Editor& editor);

/// Why no loop of the region should run on threads; empty if one may.
std::string why_no_threads(const Scop& scop);

}  // namespace polyplay::transform
