// Skews and shifts that make a band permutable, so that its loops can be swapped, tiled or jammed.
//
// A band is permutable when no dependence left open by the loops around it runs backward along any of its
// loops (Wolf and Lam, "A loop transformation theory and an algorithm to maximize parallelism", 1991).
// Each loop in turn, from the outside in, gets the smallest multiple of the outer ones for which shifts
// of single statements can do the rest. The shifts are the least solution of difference constraints.
#pragma once

#include "transform/editor.h"

namespace polyplay::transform {

/// The distance vectors of one dependence along the loops of a band.
struct BandDistances {
  int source = 0;
  int sink = 0;
  bool against_text = false;  ///< The sink comes first in the code.
  isl::set distances;
};

/// For the affine loops from `top` down to `loop`, and the dependences under `loop` that no loop around
/// `top` carries. They hold for all valid parameter values.
std::vector<BandDistances> distances_in_band(Draft& draft, int top, int loop);

/// How far each statement must be shifted along the band's last loop, for no distance there to be negative
/// once it has gained `factors` times the outer ones. Absent if no small shifts will do.
std::optional<std::map<int, long long>> shifts_for(const std::vector<BandDistances>& dependences,
                                                   const std::vector<long long>& factors);

/// Makes `top` permutable with each loop under it that is in `loops`. Returns false if that cannot be, as
/// when a dependence's distance has no lower bound.
bool make_permutable(Editor& editor, int top, const std::set<int>& loops);

/// Fuses neighbouring loops under `top`, at every level, each with the smallest legal shift.
void fuse_siblings(Editor& editor, int top);

}  // namespace polyplay::transform
