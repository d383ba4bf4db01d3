// A schedule: the order in which statement instances run, and the buffers in which they keep their values.
//
// The order is an isl schedule tree with one member a band and sequences left implicit, kept as a plain value
// so that steps can rearrange it and names can follow their loops.
//
//     for (i = 0; i < n; i++) {        root
//       S0: x[i] = 0;                  └ loop i: { S0[i] -> [(i)]; S1[i, j] -> [(i)] }
//       for (j = i; j > 0; j--)          ├ leaf S0
//         S1: x[i] += j;                 └ loop j: { S1[i, j] -> [(-j)] }, descending
//     }                                    └ leaf S1
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/isl.h"
#include "support/source.h"

namespace polyplay {

/// One of isl's AST options on one loop.
struct LoopOption {
  enum Kind { kAtomic, kSeparate, kUnroll };

  Kind kind = kAtomic;
  /// Where it applies, as a set of the values of the loops from the outermost down to this one. Absent
  /// for everywhere.
  std::optional<isl::set> where;
  /// For kUnroll, if known: the most copies of a statement in this loop, by all the unrolled loops round it.
  long long copies = 0;
};

/// A reduction that the user lets a parallel or vector loop reassociate.
struct Reduction {
  int array = 0;  ///< Index in Scop::arrays.
  /// One of + * & | ^ && || min max; fmin or fmax, which pass over NaNs; `=` and the constant that a flag is
  /// set to; or Accumulation::kPosition.
  std::string op;
};

struct Loop {
  int id = 0;        ///< Unique in its tree. A source loop keeps its id through all steps.
  std::string name;  ///< What steps call it, and generated code too unless that would hide another name.
  /// Instance -> time, defined on at least the leaves below. Iterations run in increasing `value`.
  isl::union_pw_aff value;
  bool descending = false;  ///< The variable that users see is -value, and counts down.
  long long step = 1;       ///< The source loop's step, made positive: what `tile` multiplies sizes by.
  SourceRange range;        ///< The source loop that it came from.

  /// For a tile loop: the extent of a tile in units of the tiled loop's value, and that loop's id.
  struct Tile {
    long long extent = 1;
    int point_loop = 0;
    /// A run-time size. The tile index is then floor(value / (size · extent)), which is not affine:
    /// `value` holds what is tiled, and `extent` the source loop's step.
    std::string size_name;
  };
  std::optional<Tile> tile;

  /// The next `coalesced` loops, perfectly and rectangularly nested in this one, print together with it
  /// as one loop over the product of their trip counts, called `coalesced_name`. The order is unchanged.
  int coalesced = 0;
  std::string coalesced_name;

  bool parallel = false;  ///< Marked by a step, which legality then checks.
  bool vectorize = false;
  long long least_work = 0;   ///< Threads start only for this many statement instances; see model/work.h.
  long long safe_length = 0;  ///< The most iterations that run in lanes at once, or 0 for any number.
  int lanes =
      0;  ///< For a loop over one group of `vectorize … width=`: that width. It prints as explicit vectors.
  bool promote = false;  ///< Its body keeps the elements that it reuses in variables.
  std::vector<Reduction> reductions;
  std::vector<LoopOption> options;
  /// Instances that get code of their own, such as full tiles: a set like LoopOption::where.
  std::optional<isl::set> isolated;
  bool isolates_full_tiles = false;  ///< And not iterations of the user's choosing.
  /// Index in Scop::author_loops of the directive that it carries on, which prints whatever the options.
  int author_loop = -1;
  /// Index in the script of the step that set the marks above, for diagnostics.
  int marked_by = -1;

  bool has_runtime_size() const { return tile && !tile->size_name.empty(); }
};

/// Instances of one statement. After `cut` or `peel` a statement has several leaves, with disjoint sets.
struct Leaf {
  int statement = 0;  ///< Index in Scop::statements.
  isl::set instances;
};

/// A loop, a leaf, or (neither) the root. Children run one after another.
struct Node {
  std::optional<Loop> loop;
  std::optional<Leaf> leaf;
  std::vector<Node> children;
};

struct AccessId {
  int statement = 0;  ///< Index in Scop::statements.
  int access = 0;     ///< Index in Statement::accesses.

  auto operator<=>(const AccessId&) const = default;
};

/// Storage that some accesses to an array use in its place. It lasts for one iteration of a loop, so threads
/// that run different iterations do not share it, or else for the whole region. `pack A at=i` on
///
///     for (i = 0; i < n; i++)          cells     { S[i, j] -> [j] }, for the read and for the write
///       for (j = 0; j < n; j++)        copy_in   { [i, c] -> A[c, i] }
///         S: A[j][i] *= 2;             copy_out  { [i, c] -> A[c, i] }
///
/// dependence/storage.h says when that keeps the result.
struct Buffer {
  enum Purpose { kExpanded, kContracted, kPacked, kPrivate };

  Purpose purpose = kExpanded;  ///< For names and messages. It has no bearing on what the buffer does.
  int array = 0;                ///< Index in Scop::arrays.
  int loop = -1;                ///< The id of that loop, or -1 for the region.
  /// Instance -> cell, for each access that uses the buffer. All cells have the same number of coordinates.
  std::map<AccessId, isl::map> cells;
  /// Copy statements, which run first and last in each iteration. An instance is the values of the loops down
  /// to `loop` and then a cell, and is mapped to the element that is copied to or from that cell. Where a
  /// test on data has kept a cell from being written, it is not copied out.
  std::optional<isl::map> copy_in;
  std::optional<isl::map> copy_out;
};

struct Schedule {
  Node root;
  std::vector<Buffer> buffers;
  long long least_work = 0;  ///< With fewer statement instances, the original code runs; see model/work.h.
};

/// Calls `visit` on `node` and all below it, in order, with the loops around each, outermost first.
void for_each_node(const Node& node,
                   const std::function<void(const Node&, const std::vector<const Loop*>&)>& visit);

/// A leaf with its place in the tree, into which it points.
struct PlacedLeaf {
  const Leaf* leaf = nullptr;
  std::vector<const Loop*> loops;  ///< Outermost first.
  std::vector<int> positions;      ///< Among its siblings: of each of those loops, then of the leaf.
};

/// In the order of the code.
std::vector<PlacedLeaf> leaves_of(const Node& root);

/// How many loops are around both.
size_t shared_depth(const PlacedLeaf& a, const PlacedLeaf& b);

/// All instances at or below `node`.
isl::union_set instances_of(const Node& node);

/// The loop's value on one leaf's instances.
isl::pw_aff value_on(const Loop& loop, const Leaf& leaf);

/// Instance -> [position, value, position, value, …, position], padded with zeros: the 2d+1 form.
/// A loop with a run-time size is not affine and gives 0, so fix sizes first (`with_tile_sizes`) where
/// the true order matters.
isl::union_map instance_to_time(const Node& root);

/// The same tree for isl, one member a band, without options. Run-time tile loops are left out.
isl::schedule to_isl(const Node& root);

/// The names of the run-time tile sizes, each once, in the order of the code.
std::vector<std::string> tile_size_names(const Node& root);

/// The tree with each run-time tile size replaced by the constant that `size_of` gives for its name.
Node with_tile_sizes(Node root, const std::function<long long(const std::string&)>& size_of);

}  // namespace polyplay
