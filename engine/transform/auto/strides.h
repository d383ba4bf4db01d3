// How a statement moves through memory as each loop around it advances.
//
// With the other loops held still, one step of a loop moves the instance along a *direction* of its
// iteration space, and each access by its subscripts' matrix times that direction (Wolf and Lam, "A data
// locality optimizing algorithm", 1991). In `C[i][j] += A[i][k] * B[k][j]`, a step of j moves C and B to
// the next element and leaves A where it is.
#pragma once

#include "transform/linear.h"
#include "transform/values.h"

namespace polyplay::transform {

/// What one step of a loop does to a statement's accesses. Those that differ by constants count once.
struct StrideCounts {
  int adjacent = 0;          ///< Accesses that move along a row.
  int strided = 0;           ///< Those that jump between rows, or in an unknown way.
  int still = 0;             ///< Those to an array that stay on one element.
  bool moves = false;        ///< The loop has more than one iteration for this statement.
  bool same_target = false;  ///< It writes the element that it wrote before.
};

/// What one step of a loop does to one access.
enum class Stride { kStill, kNext, kOther };

class AccessStrides {
 public:
  /// Accesses that differ only by constants.
  struct Stream {
    int array = 0;
    bool writes = false;
    std::optional<std::vector<Row>> subscripts;  ///< Absent where they are not affine.

    /// Whether no subscript is a sliding window, as `x + u` is and `3 * x + u` is not.
    bool has_plain_subscripts() const;
    bool operator==(const Stream&) const = default;
  };

  AccessStrides(const Draft& draft, const PlacedLeaf& placed);

  int statement() const { return leaf_.statement; }
  /// How many iterators it has, not counting those that stay near a constant or near another.
  size_t depth() const { return depth_; }
  size_t accesses() const { return streams_.size(); }
  /// Whether a loop around it mixes several iterators.
  bool is_skewed() const;
  /// The ids of the affine loops around it, outermost first. Tile loops are not among them.
  const std::vector<int>& loops() const { return loops_; }

  const std::vector<Stream>& streams() const { return streams_; }
  Stride stride(const Stream& stream, int loop) const;
  StrideCounts along(int loop) const;
  /// Whether an iteration of the loop needs the statement's own result from an earlier one.
  bool recurs_along(int loop) const;
  /// How many accesses move with `inner` and stay still along `outer`.
  int shared_along(int outer, int inner) const;

  /// The arrays of which each instance touches an element of its own, in the row that the loop picks.
  std::vector<int> walked_by_rows(int loop) const;

  /// Over one run of `loop` and all inside it: the dimension of the iterations, and the largest dimension
  /// of what one access touches. Where the first is larger, tiles keep every array in the cache.
  std::pair<size_t, size_t> work_and_data(int loop) const;
  /// Counts another statement's accesses as data too, since temporaries may split one computation among both.
  void share_data_with(const AccessStrides& neighbour);
  /// That dimension for one access.
  size_t dimensions_of(const Stream& stream, int loop) const;

 private:
  std::optional<Row> direction(int loop) const;
  /// What does not vary in one run of the loop.
  std::vector<Row> still_in(int loop) const;
  static bool stays(const Stream& stream, const Row& direction);

  const Dependences& dependences_;
  Leaf leaf_;
  size_t depth_ = 0;

  std::vector<int> loops_;
  std::vector<Row> rows_;
  std::vector<Row> short_rows_;  ///< The iterators that take only a few values.
  std::vector<Stream> streams_;
  std::vector<Stream> neighbours_streams_;
};

/// The strides of the statements that do most of the work under the loop: the most deeply nested ones.
std::vector<AccessStrides> heavy_statements(Draft& draft, int loop);

/// The most iterations that the loop has, if a constant bounds them for these or else all
/// parameter values.
std::optional<long long> most_iterations(Draft& draft, int loop,
                                         const std::optional<isl::set>& parameters = std::nullopt);

/// A loop with at most this many iterations is as good as straight code: compilers unroll it.
inline constexpr long long kShortLoop = 7;

}  // namespace polyplay::transform
