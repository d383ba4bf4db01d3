// Skews and shifts that make a band permutable, so that its loops can be swapped, tiled or jammed.
//
// A band is permutable when no dependence left open by the loops around it runs backward along any of its
// loops (Wolf and Lam, "A loop transformation theory and an algorithm to maximize parallelism", 1991).
// Each loop in turn, from the outside in, gets the smallest multiple of the outer ones for which shifts
// of single statements can do the rest. The shifts are the least solution of difference constraints.
#pragma once

#include "transform/editor.h"

namespace polyplay::transform {

/// Straightens `top` and each loop under it that is in `loops`. Returns false if one cannot be, as when a
/// dependence reaches arbitrarily far back.
bool straighten(Editor& editor, int top, const std::set<int>& loops);

/// Fuses neighbouring loops under `top`, at every level, each with the smallest legal shift.
void fuse_siblings(Editor& editor, int top);

}  // namespace polyplay::transform
