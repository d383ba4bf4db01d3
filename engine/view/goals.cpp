#include "view/goals.h"

#include <algorithm>
#include <set>
#include <utility>

#include "support/extremes.h"
#include "support/numbers.h"
#include "transform/transform.h"
#include "view/formulas.h"
#include "view/loop_values.h"

namespace polyplay {
namespace {

using Sentences = std::vector<std::string>;

/// An extent past this grows with the parameters, whose types alone bound it.
constexpr long kManyIterations = 1000;
/// For a run-time tile size that the exercise gives no value.
constexpr long long kUsualTileSize = 4;

/// The tree with each run-time tile size at its shown value, plus `growth`.
Node at_shown_sizes(const Node& root, const ParameterValues& shown, int growth = 0) {
  return with_tile_sizes(root, [&](const std::string& name) {
    const auto found = std::ranges::find(shown, name, &ParameterValues::value_type::first);
    return std::max(found == shown.end() ? kUsualTileSize : found->second, 1LL) + growth;
  });
}

/// The pairs that a map gives the same image.
isl::map alike_under(const isl::map& map) { return map.apply_range(map.reverse()); }

/// The differences between the ends of the pairs, for any parameter values.
isl::set spread_of(const isl::map& pairs) { return pairs.deltas().project_out_all_params(); }

bool is_wide(const isl::set& instances) {
  const isl::set spread =
      spread_of(isl::manage(isl_map_from_domain_and_range(instances.copy(), instances.copy())));
  for (unsigned k = 0; k < spread.tuple_dim(); ++k) {
    if (greatest_along(spread, static_cast<int>(k)).gt(kManyIterations)) return true;
  }
  return false;
}

/// Of points { [outer loops, v] }: the pairs with the same outer loops, in which `v` does not fall.
isl::map onward(const isl::space& space) {
  isl_map* pairs = space.map_from_set().universe_map().release();
  const int last = isl_map_dim(pairs, isl_dim_in) - 1;
  for (int k = 0; k < last; ++k) pairs = isl_map_equate(pairs, isl_dim_in, k, isl_dim_out, k);
  return isl::manage(isl_map_order_le(pairs, isl_dim_in, last, isl_dim_out, last));
}

/// Whether two such points with the same outer loops lie more than `apart` from each other.
bool reaches(const isl::set& iterations, long apart) {
  const isl::set spread =
      spread_of(onward(iterations.space()).intersect_domain(iterations).intersect_range(iterations));
  return greatest_along(spread, static_cast<int>(spread.tuple_dim()) - 1).gt(apart);
}

class GoalJudge {
 public:
  explicit GoalJudge(const Answer& answer)
      : answer_(answer),
        scop_(answer.scop),
        valid_(scop_.valid()),
        root_(at_shown_sizes(answer.schedule.root, answer.shown)),
        references_(loop_references(scop_, root_)) {
    std::set<int> iterating;
    for (const PlacedLeaf& placed : leaves_of(root_)) {
      const Nest nest{placed, placed.leaf->instances.intersect_params(valid_)};
      if (nest.instances.is_empty()) continue;
      for (size_t k = 0; k < placed.loops.size(); ++k) {
        if (!together(nest, k).is_subset(together(nest, k + 1))) iterating.insert(placed.loops[k]->id);
      }
      nests_.push_back(nest);
    }
    for (Nest& nest : nests_) {
      const std::vector<const Loop*>& loops = nest.placed.loops;
      for (size_t k = 0; k < loops.size(); k += 1 + loops[k]->coalesced) {
        const auto unrolled = std::ranges::count(loops[k]->options, LoopOption::kUnroll, &LoopOption::kind);
        if (loops[k]->coalesced > 0 || (iterating.contains(loops[k]->id) && unrolled == 0))
          nest.levels.push_back(k);
      }
      nest.is_fringe =
          !is_wide(nest.instances) && is_wide(statement_of(nest).domain.intersect_params(valid_));
    }
  }

  Sentences parallel(const Goal& goal) const {
    for (const Nest& nest : nests_) {
      if (!nest.is_fringe && nest.levels.size() < goal.depth) return {lacks_loop(nest, goal.depth)};
      for (size_t depth = 1; depth <= nest.levels.size(); ++depth) {
        const size_t wanted = goal.kind == Goal::kParallel ? goal.depth : nest.levels.size();
        if (goal.kind != Goal::kAllParallel && (nest.is_fringe || depth != wanted)) continue;
        const size_t first = nest.levels[depth - 1];
        for (size_t k = first; k <= first + nest.placed.loops[first]->coalesced; ++k) {
          const int loop = nest.placed.loops[k]->id;
          if (!answer_.facts.at(loop).parallel) return carried(loop);
        }
      }
    }
    return {};
  }

  Sentences tiled(const Goal& goal) const {
    for (const Nest& nest : nests_) {
      if (nest.is_fringe) continue;
      const Sentences found = tiled(nest, goal);
      if (!found.empty()) return found;
    }
    return {};
  }

  Sentences fused(size_t depth) const {
    const Nest* first = nullptr;
    std::map<int, isl::set> iterations;  // By statement.
    for (const Nest& nest : nests_) {
      if (nest.is_fringe) continue;
      if (nest.levels.size() < depth) return {lacks_loop(nest, depth)};
      if (first == nullptr) first = &nest;
      const size_t level = nest.levels[depth - 1];
      if (nest.placed.loops[level] != first->placed.loops[first->levels[depth - 1]])
        return {example(*first) + " and " + example(nest) + " still run in separate loops."};
      const isl::set own = loop_values(nest.placed, level + 1).intersect_domain(nest.instances).range();
      isl::set& all = iterations.try_emplace(nest.placed.leaf->statement, own).first->second;
      all = all.unite(own);
    }
    for (auto one = iterations.begin(); one != iterations.end(); ++one) {
      for (auto other = std::next(one); other != iterations.end(); ++other) {
        if (overlap(one->second, other->second)) continue;
        return {"`" + scop_.statements[one->first].name + "` and `" + scop_.statements[other->first].name +
                "` are in one loop, but hardly share an iteration: one has ended, or almost, when the other "
                "starts."};
      }
    }
    return {};
  }

  /// The outermost loop takes each iteration of the source's outermost loop in a few steps, however long it
  /// is.
  Sentences starts_at_once() const {
    for (const Nest& nest : nests_) {
      if (nest.is_fringe) continue;
      if (nest.levels.empty()) return {lacks_loop(nest, 1)};
      const isl::map time = nest.instances.space().identity_multi_aff_on_domain().at(0).as_map();
      const isl::map value = loop_values(nest.placed, 1).intersect_domain(nest.instances);
      const isl::set gaps = spread_of(alike_under(time).apply_domain(value).apply_range(value));
      if (!greatest_along(gaps, 0).gt(kManyIterations)) continue;
      const int statement = nest.placed.leaf->statement;
      const isl::map far = isl::set(isl_context(), "{ [gap] : gap > 2 }").translation();
      const auto [values, first, second] =
          smallest_pair(alike_under(time).intersect(value.apply_range(far).apply_range(value.reverse())),
                        statement, statement);
      return {when(values).append(first).append(" and ").append(second) + " are in one time step, but " +
              named(nest.placed.loops[0]->id) + " starts the second three or more iterations later."};
    }
    return {};
  }

  Sentences on_threads() const {
    for (const Nest& nest : nests_) {
      if (!nest.is_fringe && !nest.levels.empty() && !nest.placed.loops[nest.levels[0]]->parallel)
        return {example(nest) + " runs in " + named(nest.placed.loops[nest.levels[0]]->id) +
                ", which is not marked `parallel`."};
    }
    return {};
  }

  Sentences in_vectors(size_t rows) const {
    for (const Nest& nest : nests_) {
      const std::vector<const Loop*>& loops = nest.placed.loops;
      if (nest.is_fringe || loops.empty()) continue;
      if (loops.back()->lanes == 0) return {example(nest) + " runs in no lane of an explicit vector."};
      long long copies = 1;
      for (const Loop* loop : loops) {
        for (const LoopOption& option : loop->options) copies = std::max(copies, option.copies);
      }
      if (std::cmp_less(copies, rows))
        return {"The vectors of " + example(nest) + " are for " + std::to_string(copies) + " of the " +
                std::to_string(rows) + " rows that should run together."};
    }
    return {};
  }

  Sentences in_buffer(const std::string& name, Buffer::Purpose purpose) const {
    const auto is_it = [&](const Buffer& buffer) {
      return buffer.purpose == purpose && scop_.arrays[buffer.array].name == name;
    };
    if (std::ranges::any_of(answer_.schedule.buffers, is_it)) return {};
    for (const Nest& nest : nests_) {
      const auto names_it = [&](const Access& access) { return scop_.arrays[access.array].name == name; };
      if (std::ranges::any_of(statement_of(nest).accesses, names_it))
        return {example(nest) + " still uses `" + name + "` itself, and no " +
                (purpose == Buffer::kPacked ? "packed" : "contracted") + " buffer."};
    }
    return {"No statement uses `" + name + "`."};
  }

  Sentences in_order_of(const Schedule& solution) const {
    const bool has_sizes =
        !tile_size_names(solution.root).empty() || !tile_size_names(answer_.schedule.root).empty();
    for (int growth = 0; growth <= (has_sizes ? 1 : 0); ++growth) {
      const Node wanted_root = at_shown_sizes(solution.root, answer_.shown, growth);
      const Node given_root = at_shown_sizes(answer_.schedule.root, answer_.shown, growth);
      const Order wanted(scop_, wanted_root);
      const Order given(scop_, given_root);
      const int count = static_cast<int>(scop_.statements.size());
      for (int a = 0; a < count; ++a) {
        for (int b = 0; b < count; ++b) {
          const isl::map swapped = before(wanted, a, b).intersect(before(given, b, a).reverse());
          if (swapped.is_empty()) continue;
          const auto [values, first, second] = smallest_pair(swapped, a, b);
          return {when(values).append(first).append(" should run before ").append(second) +
                  ", but it runs after it."};
        }
      }
    }
    return {};
  }

 private:
  struct Nest {
    PlacedLeaf placed;
    isl::set instances;
    std::vector<size_t> levels;  ///< The places in `placed.loops` of the loops that count.
    bool is_fringe = false;      ///< A few instances that a step such as `peel` has set apart.
  };

  const Statement& statement_of(const Nest& nest) const {
    return scop_.statements[nest.placed.leaf->statement];
  }
  std::string named(int loop) const { return "`" + references_.at(loop) + "`"; }

  /// The pairs of instances that share an iteration of the `depth` outermost loops.
  static isl::map together(const Nest& nest, size_t depth) {
    return alike_under(loop_values(nest.placed, depth).intersect_domain(nest.instances));
  }

  std::string example(const Nest& nest) const {
    const Point point = first_point(at_parameters(nest.instances, smallest_parameters(nest.instances)));
    return "`" + instance_text(statement_of(nest).name, point) + "`";
  }

  std::tuple<ParameterValues, std::string, std::string> smallest_pair(const isl::map& pairs, int a,
                                                                      int b) const {
    const ParameterValues values = smallest_parameters(pairs.wrap());
    const Point point = first_point(at_parameters(pairs.wrap(), values));
    const auto middle = point.begin() + pairs.domain_tuple_dim();
    return {values, "`" + instance_text(scop_.statements[a].name, {point.begin(), middle}) + "`",
            "`" + instance_text(scop_.statements[b].name, {middle, point.end()}) + "`"};
  }

  std::string lacks_loop(const Nest& nest, size_t depth) const {
    return example(nest) + " has no loop at depth " + std::to_string(depth) + ".";
  }

  /// The pairs of an instance of statement `a` and a later one of `b`.
  isl::map before(const Order& order, int a, int b) const {
    const isl::map all = isl::manage(isl_map_from_domain_and_range(scop_.statements[a].domain.copy(),
                                                                   scop_.statements[b].domain.copy()))
                             .intersect_params(valid_);
    isl::map ordered = isl::map::empty(all.space());
    for (const Order::Pairs& pairs : order.split(a, b, all)) ordered = ordered.unite(order.before(pairs));
    return ordered;
  }

  static void mark_parallel(Node& node, int loop) {
    if (node.loop && node.loop->id == loop) node.loop->parallel = true;
    for (Node& child : node.children) mark_parallel(child, loop);
  }

  Sentences carried(int loop) const {
    Sentences sentences{named(loop) + " is not parallel."};
    Schedule marked = answer_.schedule;
    mark_parallel(marked.root, loop);
    const std::vector<Violation> violations = find_violations(scop_, answer_.dependences, marked);
    if (violations.empty()) return sentences;
    const Witness witness = find_witness(scop_, violations);
    sentences.push_back(
        when(witness.parameters) + "`" + instance_text(witness.sink.name, witness.sink.coordinates) +
        "` must wait for `" + instance_text(witness.source.name, witness.source.coordinates) +
        "`, because both use `" + element_text(witness.element.name, witness.element.coordinates) +
        "`, and they are in different iterations of " + named(loop) + ".");
    return sentences;
  }

  /// A loop picks tiles as long as one of its iterations still spans every direction of the nest.
  Sentences tiled(const Nest& nest, const Goal& goal) const {
    const isl::set whole = spread_of(together(nest, 0));
    const int dimension = dimension_of(whole);
    const int wanted = std::min(dimension, static_cast<int>(goal.depth));
    std::vector<isl::aff> cuts;
    std::vector<isl::map> tiles;  // For each level of tiling, the pairs that share a tile.
    size_t depth = 0;
    for (; depth < nest.placed.loops.size(); ++depth) {
      const isl::map pairs = together(nest, depth + 1);
      if (dimension_of(spread_of(pairs)) < dimension) break;
      if (together(nest, depth).is_subset(pairs)) continue;
      cuts.push_back(pieces_on(value_on(*nest.placed.loops[depth], *nest.placed.leaf), nest.instances).at(0));
      tiles.push_back(pairs);
    }
    const int directions = directions_of(cuts);
    if (directions >= wanted)
      return goal.sizes.empty() || tiles.empty() ? Sentences() : sized(nest, goal.sizes, whole, tiles);
    if (directions < std::ssize(cuts) || depth == nest.placed.loops.size()) {
      return {"The tiles around " + example(nest) + " cut the nest along " + std::to_string(directions) +
              (directions == 1 ? " direction" : " directions") + ", and should along " +
              std::to_string(wanted) + "."};
    }
    return {"At depth " + std::to_string(cuts.size() + 1) + ", " + example(nest) + " is in " +
            named(nest.placed.loops[depth]->id) + ", which takes one iteration at a time, not a tile."};
  }

  Sentences sized(const Nest& nest, const std::vector<std::uint32_t>& sizes, const isl::set& whole,
                  const std::vector<isl::map>& tiles) const {
    const int index = nest.placed.leaf->statement;
    std::map<int, long long> steps;
    for_each_node(scop_.original.root, [&](const Node& node, const std::vector<const Loop*>&) {
      if (node.loop) steps[node.loop->id] = node.loop->step;
    });
    isl::set box = whole;
    std::string shape;
    for (size_t k = 0; k < sizes.size() && k < box.tuple_dim(); ++k) {
      const long long step = std::max(steps[statement_of(nest).iterators.at(k).loop], 1LL);
      const isl::val reach = to_val(sizes[k] - 1LL).mul(to_val(step));
      box = isl::manage(isl_set_upper_bound_val(box.release(), isl_dim_set, k, reach.copy()));
      box = isl::manage(isl_set_lower_bound_val(box.release(), isl_dim_set, k, reach.neg().release()));
      shape += (k > 0 ? " by " : "") + std::to_string(sizes[k]);
    }
    if (std::ranges::any_of(tiles, [&](const isl::map& pairs) { return spread_of(pairs).is_equal(box); }))
      return {};
    const isl::map too_far = tiles.back().subtract(box.translation());
    if (too_far.is_empty())
      return {"No tile around " + example(nest) + " is " + shape + ": they are smaller."};
    const auto [values, first, second] = smallest_pair(too_far, index, index);
    return {when(values) + first + " and " + second + " share a tile, but no tile of " + shape +
            " holds both."};
  }

  /// Whether two statements run side by side: at the shown values, and for more iterations as they grow.
  bool overlap(const isl::set& one, const isl::set& other) const {
    const isl::map later = onward(one.space());
    const auto within = [&](const isl::set& points, const isl::set& ends) {
      return points.intersect(ends.apply(later)).intersect(ends.apply(later.reverse()));
    };
    const isl::set shared = within(one, other).unite(within(other, one));
    const auto shown = [&](const isl::set& set) { return at_parameters(set, answer_.shown); };
    return (reaches(shown(shared), 0) || !reaches(shown(one), 0) || !reaches(shown(other), 0)) &&
           (reaches(shared, kManyIterations) || !reaches(one, kManyIterations) ||
            !reaches(other, kManyIterations));
  }

  const Answer& answer_;
  const Scop& scop_;
  isl::set valid_;
  Node root_;
  std::map<int, std::string> references_;
  std::vector<Nest> nests_;
};

}  // namespace

std::vector<std::string> misses(const Answer& answer, const Goal& goal, const Schedule& solution) {
  const GoalJudge judge(answer);
  switch (goal.kind) {
    case Goal::kTiled:
      return judge.tiled(goal);
    case Goal::kFused:
      return judge.fused(goal.depth);
    case Goal::kOrder:
      return judge.in_order_of(solution);
    case Goal::kConcurrentStart:
      return judge.starts_at_once();
    case Goal::kThreads:
      return judge.on_threads();
    case Goal::kVectors:
      return judge.in_vectors(goal.rows);
    case Goal::kPacked:
    case Goal::kContracted:
      return judge.in_buffer(goal.array, goal.kind == Goal::kPacked ? Buffer::kPacked : Buffer::kContracted);
    default:
      return judge.parallel(goal);
  }
}

std::string when(const ParameterValues& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += (text.empty() ? "When " : " and ") + name + " = " + std::to_string(value);
  return text.empty() ? text : text + ", ";
}

}  // namespace polyplay
