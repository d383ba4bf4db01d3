// A Schedule as the tree that isl's AST generator scans, with one band member for each loop.
//
// A tile of run-time size T has no affine index. So each instance is paired with every origin t that a tile
// around it could have, { S[i] -> L[i, t] : t <= i < t + T }, and the band scans t. The printed loop then
// visits only multiples of T, of which each instance has exactly one (Renganarayanan et al.,
// "Parameterized tiled loops for free", PLDI 2007).
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/scop.h"

namespace polyplay::codegen {

struct ScanTree {
  /// A leaf's instances are its statement's iterators, then an origin for each run-time tile loop, and then
  /// its Code::times. A place with no leaf marks where a buffer is copied, and has only those.
  struct Place {
    const Leaf* leaf = nullptr;
    std::vector<const Loop*> loops;  ///< Around it, outermost first.
    int buffer = 0;
    bool copies_out = false;
  };

  isl::schedule schedule;
  std::map<std::string, Place> places;  ///< By the name of the leaf's tuple.
};

/// Of some or all of a schedule's outermost nodes.
ScanTree make_scan_tree(const Scop& scop, std::span<const Node> nodes, const std::vector<Buffer>& buffers);

/// What each loop's printed variable is, as a multiple of its value: people count tiles by their first point.
class LoopScales {
 public:
  explicit LoopScales(std::span<const Node> nodes);

  isl::val of(const Loop& loop) const;
  /// The first coordinates of `points` are the values of `loops`.
  isl::set in_printed_units(const isl::set& points, const std::vector<const Loop*>& loops) const;

 private:
  std::map<int, const Loop*> loops_;
};

/// Whether the loop runs over tiles or groups of a constant size, or has some other value that divides.
bool has_divisions(const Loop& loop, const Leaf& leaf);

/// The values of `loops`, which lead down to the loop of `node`, at which something under that runs.
isl::set iterations_of(const Node& node, const std::vector<const Loop*>& loops);

/// Whether the loop is to be unrolled, but by the `unroll` pass and not by isl.
bool is_unrolled_after_scan(const Loop& loop);

/// Whether the loop prints as counting down. Tiles of a descending loop do: `for (t = n; t > 0; t -= 4)`.
bool counts_down(const Loop& loop);

/// For each loop that is coalesced with others, by id: the outermost of them.
std::map<int, const Loop*> coalesced_groups(const Node& root);

}  // namespace polyplay::codegen
