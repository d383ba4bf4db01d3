// The cost model of `auto`: which loop should be innermost, and where tiles pay.
#pragma once

#include "transform/auto/strides.h"
#include "transform/editor.h"

namespace polyplay::transform {

using FactsByLoop = std::map<int, LoopFacts>;

/// A loop that reduces into an array does not count as parallel, since copies of the array may cost more than
/// threads gain.
FactsByLoop facts_of(const Draft& draft);

/// The ids of the nodes that are loops.
std::vector<int> loops_among(const std::vector<Node>& nodes);
std::vector<int> inner_loops(Draft& draft, int loop);
bool is_short(Draft& draft, int loop);

/// The loop, and as many of those perfectly nested in it as can be permuted with it.
std::vector<int> band_at(Draft& draft, int loop, const FactsByLoop& facts);

/// The statement's loops from `first` inward, without the short ones.
std::vector<int> loops_from(Draft& draft, const AccessStrides& strides, int first);

/// The loop that costs least as the innermost one. A tie goes to the inner loop, so that the order stays.
int best_innermost(const std::vector<AccessStrides>& statements, const std::vector<int>& loops, bool tiled);

/// Whether the loop does more work than it touches data.
bool reuses_data(const AccessStrides& strides, int loop);
/// Whether any outermost loop does, so that some order of it could be tiled.
bool has_reuse(Draft& draft);

/// The loops round several nests whose iterations are problems of their own, with no data in common, as the
/// batches and the heads of attention are. `top` is the first of them, or else there are none.
std::vector<int> batch_loops(Draft& draft, int top, const FactsByLoop& facts);

/// Whether tiles would keep data in the cache that the loops as they stand could not.
bool is_worth_tiling(Draft& draft, const std::vector<int>& band);
bool has_band_worth_tiling(Draft& draft);

}  // namespace polyplay::transform
