// From times, as an isl schedule gives them, to a tree of named loops.
//
//     { S0[i] -> [i, 0]; S1[i, j] -> [i, 1, j] }      loop i { S0; loop j { S1 } }
//
// A coordinate that is one number for each statement orders siblings, and any other becomes a loop.
// Instances with equal times keep their original order.
#pragma once

#include "transform/draft.h"

namespace polyplay::transform {

struct TimedLeaf {
  Leaf leaf;
  std::vector<isl::pw_aff> time;  ///< Missing coordinates count as zero.
};

/// The nodes that run the leaves in the order of their times. A loop takes the name, id and step of the
/// source loop that it follows, where there is one. `names` overrides those of the outermost loops.
std::vector<Node> nodes_for(Draft& draft, const std::vector<TimedLeaf>& leaves,
                            const std::vector<std::string>& names = {});

/// An isl map that `nodes_for` turns back into this tree, which has one leaf for each statement.
std::string times_as_text(const Scop& scop, const Node& root);

}  // namespace polyplay::transform
