// The scripts that a search for the fastest order tries: each order of a region's deepest permutable bands,
// as it is and tiled at each pair of sizes. The caller measures them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "transform/transform.h"

namespace polyplay {

struct Candidate {
  struct Tiling {
    int outer = 0;  ///< The tile size of all loops of a band but the innermost.
    int inner = 0;
    std::string script;
  };

  std::string label;  ///< Its loops from the outside in, after the title of its start.
  std::string script;
  std::vector<Tiling> tilings;  ///< Empty if it has no band of two loops.
};

/// A legal script without tiles, and what it makes.
struct SearchStart {
  std::string title;
  std::string script;
  const Node& root;
  const std::map<int, LoopFacts>& facts;
};

/// The deepest bands are permuted alike, and all bands are tiled, at sizes below twice the largest
/// parameter.
std::vector<Candidate> candidates_from(const Scop& scop, const SearchStart& start,
                                       long long largest_parameter);

/// The script with the blocks that it makes for the caches halved and doubled, along the first loop of each
/// step and along the others.
std::vector<Candidate::Tiling> other_block_sizes(const Script& script);

}  // namespace polyplay
