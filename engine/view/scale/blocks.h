// Tiles in place of points. The loops around the focus fall into levels: each run of tile loops, the register
// tile that the unrolled and lane loops make, and the points. One level is drawn at a time, within the
// focus's tile of the level before, on the plane of two source iterators that runs through the focus.
#pragma once

#include <string>
#include <vector>

#include "view/scale/focus.h"

namespace polyplay {

struct Blocks {
  struct Level {
    enum Kind { kTile, kRegisterTile, kPoint };

    Kind kind = kTile;
    size_t depth = 0;  ///< A block of this level is one iteration of that many outermost loops.
    Point spans;       ///< Of the focus's block, along each source iterator.
    std::optional<long long> instances;
  };
  struct Block {
    Point instance;  ///< One that it holds.
    std::vector<Polygon> parts;
    bool has_focus = false;
  };

  std::vector<Level> levels;
  size_t level = 0;
  int across = 0;  ///< Source iterators. `down` is -1 for a statement in one loop.
  int down = -1;
  Point lower;  ///< The window that is drawn, along all iterators.
  Point upper;
  bool is_cut = false;        ///< The window leaves out a part of the enclosing tile.
  std::vector<Block> blocks;  ///< In the order in which they run.
};

/// `axes` names the iterators across and down, or else is empty. Throws Error for a statement outside all
/// loops.
Blocks blocks_around(const Focus& focus, size_t level, const std::vector<std::string>& axes);

}  // namespace polyplay
