#include "view/scale/blocks.h"

#include <algorithm>

#include "support/diagnostic.h"
#include "support/numbers.h"
#include "support/sorting.h"
#include "view/counts/count.h"
#include "view/formulas.h"
#include "view/loop_values.h"
#include "view/scan.h"

namespace polyplay {
namespace {

/// A plane is drawn whole if it has no more blocks than this, along one axis and in all. Otherwise a square
/// of them is.
constexpr long long kMostAlongAxis = 32;
constexpr long long kMostOnPlane = 256;
constexpr long long kSideOfSquare = 8;
constexpr size_t kMostBlocks = 1200;
/// A vector loop with more iterations than the widest vector has lanes is a row, and no part of a register
/// tile.
constexpr long long kMostLanes = 64;

Point spans_of(const isl::set& instances) {
  auto [lower, upper] = box_around(instances).value();
  for (size_t k = 0; k < upper.size(); ++k) upper[k] -= lower[k] - 1;
  return upper;
}

bool is_in_registers(const Focus& focus, const PlacedLeaf& placed, size_t depth) {
  const Loop& loop = *placed.loops[depth];
  if (std::ranges::count(loop.options, LoopOption::kUnroll, &LoopOption::kind) > 0) return true;
  if (!loop.vectorize) return false;
  const isl::map outer = focus.iterations(placed, depth);
  const isl::map own = focus.iterations(placed, depth + 1);
  const auto gaps =
      box_around(own.reverse().apply_range(outer).apply_range(outer.reverse()).apply_range(own).deltas());
  return gaps && gaps->second.back() < kMostLanes;
}

std::vector<Blocks::Level> levels_of(const Focus& focus, const PlacedLeaf& placed) {
  const std::vector<const Loop*>& loops = placed.loops;
  size_t registers = loops.size();
  while (registers > 0 && is_in_registers(focus, placed, registers - 1)) --registers;
  std::vector<Blocks::Level> levels;
  std::vector<isl::aff> cuts;  // Those of the run of tile loops so far.
  for (size_t k = 0; k < registers; ++k) {
    const std::vector<isl::aff> pieces = pieces_on(value_on(*loops[k], *placed.leaf), placed.leaf->instances);
    if (!loops[k]->tile || pieces.empty()) {
      cuts.clear();
      continue;
    }
    // A loop that cuts along no new direction starts a level of smaller tiles.
    cuts.push_back(pieces[0]);
    if (directions_of(cuts) < std::ssize(cuts)) cuts = {pieces[0]};
    if (cuts.size() == 1) levels.emplace_back();
    levels.back().depth = k + 1;
  }
  if (registers > 0 && registers < loops.size()) {
    if (levels.empty() || levels.back().depth < registers) levels.emplace_back();
    levels.back() = {Blocks::Level::kRegisterTile, registers};
  }
  levels.push_back({Blocks::Level::kPoint, loops.size()});
  return levels;
}

/// Prefers the iterators that tiles cut out of what spans `around`, or within a tile those that a register
/// tile spans; and then those that choose the element that is written.
void choose_axes(const Statement& statement, const std::vector<std::string>& named, const Point& around,
                 Blocks& blocks) {
  const std::vector<std::string> names = iterator_names(statement);
  std::vector<int> iterators(names.size());
  for (size_t k = 0; k < names.size(); ++k) iterators[k] = static_cast<int>(k);
  const auto merit = [&](int k) {
    const auto moves = [&](const Access& access) {
      return access.kind != Access::kRead &&
             isl_map_involves_dims(access.relation.gist_domain(statement.domain).get(), isl_dim_in, k, 1) ==
                 isl_bool_true;
    };
    const bool is_spanned = std::ranges::any_of(blocks.levels, [&](const Blocks::Level& level) {
      return level.kind == Blocks::Level::kRegisterTile && level.spans[k] > 1;
    });
    const Blocks::Level& drawn = blocks.levels[blocks.level];
    const bool is_telling = drawn.kind == Blocks::Level::kTile ? drawn.spans[k] < around[k] : is_spanned;
    return 4 * std::ranges::count(named, names[k]) + (is_telling ? 2 : 0) +
           (std::ranges::any_of(statement.accesses, moves) ? 1 : 0);
  };
  sort_by(iterators, merit);
  blocks.across = iterators.back();
  if (names.size() == 1) return;
  blocks.down = iterators[names.size() - 2];
  const bool is_asked_across = !named.empty() && named[0] == names[blocks.down];
  // A sum runs down, as the rows of a product's second operand do. Other planes lie as in the source.
  const bool is_sum_down = names.size() > 2 && merit(blocks.across) % 2 > merit(blocks.down) % 2;
  const bool stays = named.empty() ? is_sum_down : named[0] == names[blocks.across];
  if (is_asked_across || (blocks.down > blocks.across && !stays)) std::swap(blocks.across, blocks.down);
}

isl::set within_box(isl::set set, const Point& lower, const Point& upper) {
  for (size_t k = 0; k < lower.size(); ++k) {
    set = isl::manage(isl_set_lower_bound_val(set.release(), isl_dim_set, k, to_val(lower[k]).release()));
    set = isl::manage(isl_set_upper_bound_val(set.release(), isl_dim_set, k, to_val(upper[k]).release()));
  }
  return set;
}

/// The plane through the focus, as far as `enclosing` reaches on it, or else the part of that with the focus.
void choose_window(const Focus& focus, const isl::set& enclosing, Blocks& blocks) {
  const Point& at = focus.instance();
  std::tie(blocks.lower, blocks.upper) = box_around(enclosing).value();
  for (int k = 0; k < std::ssize(at); ++k) {
    if (k != blocks.across && k != blocks.down) blocks.lower[k] = blocks.upper[k] = at[k];
  }
  std::tie(blocks.lower, blocks.upper) =
      box_around(within_box(enclosing, blocks.lower, blocks.upper)).value();
  const Point& spans = blocks.levels[blocks.level].spans;
  long long total = 1;
  for (size_t k = 0; k < at.size(); ++k) {
    const long long along = (blocks.upper[k] - blocks.lower[k]) / spans[k] + 1;
    total *= along > kMostAlongAxis ? kMostOnPlane + 1 : along;
  }
  for (size_t k = 0; k < at.size() && total > kMostOnPlane; ++k) {
    const long long width = kSideOfSquare * spans[k];
    if (blocks.upper[k] - blocks.lower[k] < width) continue;
    blocks.is_cut = true;
    blocks.lower[k] += (at[k] - blocks.lower[k]) / width * width;
    blocks.upper[k] = std::min(blocks.upper[k], blocks.lower[k] + width - 1);
  }
}

}  // namespace

Blocks blocks_around(const Focus& focus, size_t level, const std::vector<std::string>& axes) {
  const PlacedLeaf& own = focus.leaf();
  if (focus.instance().empty() || own.loops.empty())
    throw Error(Failure::kUsage, "no-loop", "This statement is in no loop, so it has no tiles.");
  Blocks result{levels_of(focus, own)};
  for (Blocks::Level& each : result.levels) {
    const isl::set instances = focus.beside(own, each.depth);
    each.spans = spans_of(instances);
    each.instances = size_of_set(instances);
  }
  result.level = std::min(level, result.levels.size() - 1);
  const size_t outer = result.level == 0 ? 0 : result.levels[result.level - 1].depth;
  std::vector<const PlacedLeaf*> leaves;
  isl::set enclosing = focus.beside(own, outer);
  choose_axes(focus.scop().statements[own.leaf->statement], axes, spans_of(enclosing), result);
  for (const PlacedLeaf& placed : focus.leaves()) {
    if (placed.leaf->statement != own.leaf->statement || shared_depth(placed, own) < outer) continue;
    leaves.push_back(&placed);
    enclosing = enclosing.unite(focus.beside(placed, outer));
  }
  choose_window(focus, enclosing, result);

  std::vector<std::pair<Point, Blocks::Block>> timed;
  for (const PlacedLeaf* placed : leaves) {
    // A piece of the statement that has no level like the focus's is one block.
    const Blocks::Level& drawn = result.levels[result.level];
    size_t depth = std::min(outer + 1, placed->loops.size());
    for (const Blocks::Level& each : placed == &own ? result.levels : levels_of(focus, *placed)) {
      if (each.kind != drawn.kind || each.depth <= outer) continue;
      depth = each.depth;
      break;
    }
    const isl::map to_block =
        focus.iterations(*placed, depth)
            .intersect_domain(within_box(focus.beside(*placed, outer), result.lower, result.upper));
    const std::optional<std::vector<Point>> all = points_of(to_block.range(), kMostBlocks - timed.size());
    if (!all)
      throw Error(Failure::kLimit, "too-many-blocks", "There are too many tiles to draw on this plane.");
    for (const Point& values : *all) {
      const isl::set instances =
          to_block.intersect_range(only_point(to_block.range().space().universe_set(), values)).domain();
      Point time;
      for (size_t k = 0; k < depth; ++k) time.insert(time.end(), {placed->positions[k], values[k]});
      timed.emplace_back(
          time, Blocks::Block{first_point(instances), polygons_of(instances, result.across, result.down),
                              !only_point(instances, focus.instance()).is_empty()});
    }
  }
  sort_by(timed, &std::pair<Point, Blocks::Block>::first);
  for (size_t k = 0; k < timed.size(); ++k) {
    Blocks::Block& block = timed[k].second;
    // Pieces of the statement that share the loops of a block are parts of that one block.
    if (k > 0 && timed[k].first == timed[k - 1].first) {
      std::ranges::copy(block.parts, std::back_inserter(result.blocks.back().parts));
      result.blocks.back().has_focus |= block.has_focus;
    } else {
      result.blocks.push_back(std::move(block));
    }
  }
  return result;
}

}  // namespace polyplay
