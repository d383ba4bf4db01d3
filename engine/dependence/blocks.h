// Dependences in loops over blocks of a run-time size, whose domains hold instances that never run.
#pragma once

#include "model/scop.h"

namespace polyplay {

/// The pairs of which both ends can run: along each Stride that they share, they are in one block or at least
/// a step apart.
isl::map between_whole_blocks(isl::map pairs, const std::vector<Stride>& sources,
                              const std::vector<Stride>& sinks);

}  // namespace polyplay
