// Turns what steps asked for into AST options on the final loops, and checks what only those can show.
//
// A tile is *full* when the domain's bounds cut none of it off: every lattice point of a statement's
// space that the schedule sends to that tile is an instance. This needs no knowledge of how the tiles were
// made, so it holds after skewing, at several levels and for run-time sizes.
#include <algorithm>

#include "support/extremes.h"
#include "support/limits.h"
#include "support/numbers.h"
#include "transform/apply.h"
#include "transform/names.h"
#include "transform/steps/regroup/coalesce.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// Past this, a bound comes from the range of a type and not from the program.
constexpr long long kAsGoodAsEndless = 1LL << 30;

class Finisher {
 public:
  explicit Finisher(const Draft& draft) : draft_(draft) {}

  void run(Node& root) {
    for (Node& child : root.children) visit(child, 1);
  }

 private:
  /// Takes how many times the node is printed, and returns the most times that a statement in it is.
  long long visit(Node& node, long long copies) {
    if (node.leaf) exclude_partial_tiles(*node.leaf);
    if (!node.loop) return copies;
    Loop& loop = *node.loop;
    const LoopNotes& notes = draft_.notes.at(loop.id);
    if (loop.coalesced > 0) steps::check_coalesced(path_, node, notes.coalesced_by);
    if (loop.tile) loop.tile->point_loop = point_loop_below(node, loop.tile->point_loop);
    path_.push_back(&loop);
    excluded_.emplace_back();
    partial_.emplace_back();
    copies = add_options(node, loop, notes.requests, copies);
    long long most = copies;
    for (Node& child : node.children) most = std::max(most, visit(child, copies));
    for (LoopOption& option : loop.options) option.copies = option.kind == LoopOption::kUnroll ? most : 0;
    if (const std::optional<isl::set>& excluded = excluded_.back()) {
      const isl::set rest = points_of(path_, leaves_under(node)).subtract(*excluded).coalesce();
      if (!rest.is_empty()) loop.isolated = rest;
      loop.isolates_full_tiles = loop.isolated && !isolates_by_choice_;
    }
    if (notes.requests.size() == 1 && notes.requests[0].full_groups_only) keep_to_full_groups(node, loop);
    partial_.pop_back();
    excluded_.pop_back();
    path_.pop_back();
    return most;
  }

  void keep_to_full_groups(const Node& node, Loop& loop) const {
    const std::optional<isl::set>& partial = partial_.back();
    if (!partial || loop.options.empty()) return;
    const isl::set all = points_of(path_, leaves_under(node));
    const isl::set full = all.subtract(*partial).coalesce();
    if (!full.is_empty()) loop.options[0].where = full.gist(all);
  }

  /// Splitting gives a point loop's copies new ids.
  int point_loop_below(Node& node, int original) const {
    int found = -1;
    for_each_loop(node, [&](const Loop& loop) {
      const bool related = draft_.notes.at(loop.id).family == draft_.notes.at(original).family;
      if (loop.id == original || (found < 0 && related)) found = loop.id;
    });
    return found < 0 ? original : found;
  }

  isl::set points_among(const std::vector<const Leaf*>& leaves, const isl::union_set& instances) const {
    isl::set points = points_of(path_, {});
    for (const Leaf* leaf : leaves) {
      const isl::set chosen = instances.extract_set(leaf->instances.space()).intersect(leaf->instances);
      points = points.unite(chosen.apply(to_points(path_, *leaf)));
    }
    return points.coalesce();
  }

  /// Returns how many times the code below is printed.
  long long add_options(const Node& node, Loop& loop, const std::vector<Request>& requests,
                        long long copies) {
    if (requests.empty()) return copies;
    const std::vector<const Leaf*> leaves = leaves_under(node);
    const isl::set all = points_of(path_, leaves);
    long long unrolled = 0;
    for (const Request& request : requests) {
      const isl::set points = request.instances ? points_among(leaves, *request.instances) : all;
      if (points.is_empty()) continue;
      loop.options.push_back({request.kind, std::nullopt});
      if (!all.is_subset(points)) loop.options.back().where = points.gist(all);
      if (request.kind != LoopOption::kUnroll) continue;
      unrolled = std::max(unrolled, iterations(points, loop, request.range));
      if (copies * unrolled > limits::kUnrolledCopies) {
        throw Error(Failure::kLimit, "too-many-copies",
                    "Unrolling " + backticked(loop.name) + " would make " +
                        std::to_string(copies * unrolled) + " copies of a statement, and the limit is " +
                        std::to_string(limits::kUnrolledCopies) + ".",
                    request.range, {"Unroll by a small factor, as in `unroll " + loop.name + " factor=4`."});
      }
    }
    return copies * std::max(unrolled, 1LL);
  }

  /// The most values that the last coordinate spans at one point of the others.
  long long iterations(const isl::set& points, const Loop& loop, SourceRange range) const {
    const isl::map values = last_by_others(points.intersect_params(draft_.scop().context));
    const isl::set gaps = values.reverse().apply_range(values).deltas();
    const std::optional<long long> span = try_integer(greatest_along(gaps, 0));
    if (values.is_empty()) return 0;
    if (!span || *span >= kAsGoodAsEndless) {
      throw Error(
          Failure::kUsage, "unbounded-unroll",
          backticked(loop.name) + " cannot be unrolled in full: no constant bounds its number of iterations.",
          range, {"Try `unroll " + loop.name + " factor=4`, or unroll a part with `where=`."});
    }
    return *span / to_integer(points.stride(static_cast<int>(path_.size()) - 1)) + 1;
  }

  static void add_to(std::optional<isl::set>& all, const isl::set& points) {
    all = all ? all->unite(points) : points;
  }

  void exclude(size_t depth, const isl::set& points) { add_to(excluded_[depth - 1], points); }

  void exclude_partial_tiles(const Leaf& leaf) {
    std::set<int> done;
    for (size_t depth = 0; depth < path_.size(); ++depth) {
      const std::optional<Isolation>& isolation = draft_.notes.at(path_[depth]->id).isolation;
      if (!isolation || !done.insert(isolation->step).second) continue;
      LoopPath path(path_.begin(), path_.begin() + static_cast<std::ptrdiff_t>(depth));
      for (size_t k = depth; k < path_.size(); ++k) {
        const std::optional<Isolation>& other = draft_.notes.at(path_[k]->id).isolation;
        if (other && other->step == isolation->step) path.push_back(path_[k]);
      }
      const isl::map to_point = to_points(path, leaf);
      isl::set wanted = leaf.instances;
      isolates_by_choice_ |= isolation->instances.has_value();
      if (isolation->instances) wanted = wanted.intersect(isolation->instances->extract_set(wanted.space()));
      if (!isolation->full_tiles) {
        exclude(depth + 1, leaf.instances.subtract(wanted).apply(to_point));
      } else if (depth > 0) {
        const isl::set missing =
            isl::set(leaf.instances.affine_hull()).apply(to_point).subtract(wanted.apply(to_point));
        const isl::set tiles = first_coordinates(leaf.instances.apply(to_point), depth);
        const isl::set partial = first_coordinates(missing, depth).intersect(tiles).coalesce();
        if (partial.is_empty()) continue;
        const size_t level = exclude_outermost(tiles, partial);
        for (size_t k = depth; k < path.size() && path.size() > depth + 1; ++k)
          exclude_partial_groups(*path[k], leaf, wanted, level);
        for (size_t k = depth; k < path_.size(); ++k) {
          if (std::ranges::count(path, path_[k]) > 0) add_to(partial_[k], padded(partial, k + 1));
        }
      }
    }
  }

  /// Excludes the `partial` ones of `tiles` at the outermost loop that can tell them from the rest.
  /// Returns that loop's depth.
  size_t exclude_outermost(const isl::set& tiles, const isl::set& partial) {
    const size_t depth = tiles.tuple_dim();
    size_t level = depth;
    while (level > 1 &&
           padded(first_coordinates(partial, level - 1), depth).intersect(tiles).is_subset(partial))
      --level;
    exclude(level, first_coordinates(partial, level));
    return level;
  }

  /// After two jams a block is full or not by its inner loop. The outer one then gets a main loop and a
  /// remainder of its own, so that no test of its groups stands inside it.
  void exclude_partial_groups(const Loop& copies, const Leaf& leaf, const isl::set& wanted,
                              size_t inner_depth) {
    const auto groups = std::ranges::find(path_, draft_.notes.at(copies.id).groups_loop, &Loop::id);
    const auto depth = static_cast<size_t>(groups - path_.begin()) + 1;
    if (depth >= inner_depth) return;
    LoopPath path(path_.begin(), groups + 1);
    path.push_back(&copies);
    const isl::map to_point = to_points(path, leaf);
    const isl::set missing =
        isl::set(leaf.instances.affine_hull()).apply(to_point).subtract(wanted.apply(to_point));
    const isl::set partial =
        first_coordinates(missing, depth).intersect(first_coordinates(leaf.instances.apply(to_point), depth));
    // Groups that are cut off in several ways would make more code than they save.
    const isl::set simple = partial.coalesce();
    if (simple.n_basic_set() == 1 && !simple.is_empty()) exclude(depth, simple);
  }

  const Draft& draft_;
  LoopPath path_;
  bool isolates_by_choice_ = false;  ///< Some step so far has set iterations apart by `where=`.
  /// For each loop of the path: its points that are not to be isolated, if it isolates any.
  std::vector<std::optional<isl::set>> excluded_;
  /// For each point loop of the path: its points in partial tiles.
  std::vector<std::optional<isl::set>> partial_;
};

}  // namespace

Schedule finish(const Draft& draft) {
  Schedule schedule = draft.schedule;
  Finisher(draft).run(schedule.root);
  return schedule;
}

}  // namespace polyplay::transform
