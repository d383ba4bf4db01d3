#include "transform/auto/costs.h"

#include <algorithm>

namespace polyplay::transform {
namespace {

// About the cycles that one access takes, for each way in which the innermost loop can move it.
constexpr int kInVector = 2;
constexpr int kAlongRow = 3;  ///< An element at a time.
constexpr int kAcrossRows = 16;
/// In a tile, the line is still in the cache when the next column needs it.
constexpr int kAcrossRowsInTile = 8;
constexpr int kLatencyOfRecurrence = 4;
/// For a loop that has one iteration for the statement, and so would only be in the way.
constexpr int kWorseThanAny = 100;
/// Without tiles, an interchange must divide the number of accesses that jump between rows by this much.
constexpr int kLeastGainInJumps = 2;

/// About the cycles that an instance takes with this loop innermost.
int cost_as_innermost(const AccessStrides& strides, int loop, bool tiled) {
  const StrideCounts counts = strides.along(loop);
  if (!counts.moves) return kWorseThanAny;
  const int jumps = counts.strided * (tiled ? kAcrossRowsInTile : kAcrossRows);
  return jumps + (strides.recurs_along(loop) ? kLatencyOfRecurrence + kAlongRow * counts.adjacent
                                             : kInVector * counts.adjacent);
}

/// Whether each loop walks some array by columns, as in a transposition. With a recurrence, `jam` serves
/// better than tiles.
bool is_transposing(Draft& draft, const AccessStrides& strides, int top) {
  if (std::ranges::any_of(strides.streams(), [](const auto& stream) { return !stream.subscripts; }))
    return false;
  const std::vector<int> loops = loops_from(draft, strides, top);
  return std::ranges::any_of(loops, [&](int loop) { return strides.along(loop).adjacent > 0; }) &&
         std::ranges::all_of(
             loops, [&](int loop) { return strides.along(loop).strided > 0 && !strides.recurs_along(loop); });
}

/// Whether each step of the loop moves every array to other rows.
bool shares_no_data(const AccessStrides& strides, int loop) {
  const StrideCounts counts = strides.along(loop);
  return counts.moves && counts.still == 0 && counts.adjacent == 0 && !strides.is_skewed();
}

}  // namespace

FactsByLoop facts_of(const Draft& draft) {
  FactsByLoop facts = loop_facts(draft.scop(), draft.subject->dependences, draft.schedule);
  for (auto& [id, own] : facts) own.parallel = own.parallel && !reduces_into_array(draft.scop(), own);
  return facts;
}

std::vector<int> loops_among(const std::vector<Node>& nodes) {
  std::vector<int> ids;
  for (const Node& node : nodes) {
    if (node.loop) ids.push_back(node.loop->id);
  }
  return ids;
}

std::vector<int> inner_loops(Draft& draft, int loop) {
  return loops_among(draft.locate(loop).node->children);
}

bool is_short(Draft& draft, int loop) {
  return most_iterations(draft, loop).value_or(kShortLoop + 1) <= kShortLoop;
}

std::vector<int> band_at(Draft& draft, int loop, const FactsByLoop& facts) {
  std::vector<int> band = perfect_chain(*draft.locate(loop).node);
  band.resize(std::clamp<size_t>(facts.at(loop).permutable, 1, band.size()));
  return band;
}

int best_innermost(const std::vector<AccessStrides>& statements, const std::vector<int>& loops, bool tiled) {
  int best = loops.back();
  int least = -1;
  for (const int loop : loops) {
    int cost = 0;
    for (const AccessStrides& strides : statements) cost += cost_as_innermost(strides, loop, tiled);
    if (least >= 0 && cost > least) continue;
    least = cost;
    best = loop;
  }
  const auto jumps = [&](int loop) {
    int count = 0;
    for (const AccessStrides& strides : statements) count += strides.along(loop).strided;
    return count;
  };
  // Without tiles, an interchange gains nothing if it only changes which arrays are walked by columns.
  return tiled || kLeastGainInJumps * jumps(best) <= jumps(loops.back()) ? best : loops.back();
}

std::vector<int> loops_from(Draft& draft, const AccessStrides& strides, int first) {
  std::vector<int> loops(std::ranges::find(strides.loops(), first), strides.loops().end());
  std::erase_if(loops, [&](int loop) { return is_short(draft, loop); });
  return loops;
}

bool reuses_data(const AccessStrides& strides, int loop) {
  const auto [work, data] = strides.work_and_data(loop);
  return work > data && data > 0;
}

std::vector<int> batch_loops(Draft& draft, int top, const FactsByLoop& facts) {
  if (inner_loops(draft, perfect_chain(*draft.locate(top).node).back()).size() < 2) return {};
  const std::vector<AccessStrides> heavy = heavy_statements(draft, top);
  std::vector<int> loops = band_at(draft, top, facts);
  std::erase_if(loops, [&](int loop) {
    return !facts.at(loop).parallel ||
           !std::ranges::all_of(heavy, [&](const AccessStrides& one) { return shares_no_data(one, loop); });
  });
  return !loops.empty() && loops[0] == top ? loops : std::vector<int>();
}

bool is_worth_tiling(Draft& draft, const std::vector<int>& band) {
  if (std::ranges::count_if(band, [&](int loop) { return !is_short(draft, loop); }) < 2) return false;
  return std::ranges::any_of(heavy_statements(draft, band[0]), [&](const AccessStrides& strides) {
    const bool reuses_inside =
        std::ranges::all_of(band, [&](int loop) { return shares_no_data(strides, loop); });
    return (reuses_data(strides, band[0]) && !reuses_inside) || is_transposing(draft, strides, band[0]);
  });
}

bool has_band_worth_tiling(Draft& draft) {
  const FactsByLoop facts = facts_of(draft);
  return std::ranges::any_of(facts, [&](const auto& entry) {
    const std::vector<int> band = band_at(draft, entry.first, facts);
    return band.size() > 1 && is_worth_tiling(draft, band);
  });
}

bool has_reuse(Draft& draft) {
  return std::ranges::any_of(loops_among(draft.root().children), [&](int loop) {
    return std::ranges::any_of(heavy_statements(draft, loop),
                               [&](const AccessStrides& strides) { return reuses_data(strides, loop); });
  });
}

}  // namespace polyplay::transform
