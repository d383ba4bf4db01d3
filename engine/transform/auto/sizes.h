// The sizes of tiles and of register blocks, from the facts about a target. They count elements of `double`.
// The figures in the comments are those for the default target.
#pragma once

#include "transform/target.h"

namespace polyplay::transform {

struct Sizes {
  static constexpr long long kElementBytes = 8;
  /// A product holds a tile of each of its operands and of its result.
  static constexpr long long kTilesAtOnce = 3;
  /// The first cache should hold the rows that a block of registers walks along, twice over.
  static constexpr long long kRowsInFirstCache = 16;
  /// A stencil over time has an old and a new vector, which may take half of the first cache.
  static constexpr long long kVectorsInFirstCache = 4;

  explicit constexpr Sizes(const Target& target)
      : row(target.first_cache_bytes / kElementBytes / kRowsInFirstCache),
        row_of_vectors(target.first_cache_bytes / kElementBytes / kVectorsInFirstCache),
        side(largest_side(target, row)),
        side_of_cubes(side / 2),
        accumulators(target.vector_registers / 2) {
    while (first_jam * first_jam < accumulators) first_jam *= 2;
    second_jam = accumulators / first_jam;
  }

  long long row;             ///< A tile's innermost side: 256.
  long long row_of_vectors;  ///< The same for one-dimensional data: 1,024.
  long long side;            ///< Its other sides, and the pivots in a block: 32.
  long long side_of_cubes;   ///< The same for three-dimensional data: 16.
  /// The results that a block keeps in registers, which leaves the other half for operands: 8.
  long long accumulators;
  long long first_jam = 1;  ///< The sides of that block, which is as square as can be: 4 by 2.
  long long second_jam = 1;

 private:
  /// The largest power of two at which square tiles fit the first cache, and tiles of rows the second.
  static constexpr long long largest_side(const Target& target, long long row) {
    const auto fits = [&](long long side) {
      const long long column = kTilesAtOnce * kElementBytes * side;
      return column * side <= target.first_cache_bytes && column * row <= target.second_cache_bytes;
    };
    long long side = 1;
    while (fits(2 * side)) side *= 2;
    return side;
  }
};

}  // namespace polyplay::transform
