// Tiles, and the order of the loops within them.
#include <algorithm>

#include "transform/auto/choices.h"
#include "transform/auto/contraction.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

constexpr long long kFewestTiles = 3;  ///< Along one side of a wavefront.

class Planner {
 public:
  Planner(Editor& editor, TileSize size)
      : editor_(editor), draft_(editor.draft), size_(size), sizes_(*draft_.subject->target) {}

  void run() {
    for (const int loop : loops_among(draft_.root().children)) arrange(loop, false);
  }

 private:
  /// Whether some statement would run faster with an outer loop innermost.
  bool wants_other_order(int loop) {
    return std::ranges::any_of(heavy_statements(draft_, loop), [&](const AccessStrides& strides) {
      const std::vector<int> loops = loops_from(draft_, strides, loop);
      return loops.size() > 1 && loops[0] == loop && best_innermost({strides}, loops, false) == loop;
    });
  }

  /// Returns whether the loop is dealt with, as a contraction or as one round some.
  bool arrange_contractions(int loop) {
    reveal_contractions(editor_, loop);
    const std::vector<Contraction> all = find_contractions(draft_, loop);
    if (all.empty()) return false;
    std::vector<Contraction> own;
    std::ranges::copy_if(all, std::back_inserter(own),
                         [&](const Contraction& one) { return one.first == loop; });
    if (own.empty()) {
      for (const int inner : inner_loops(draft_, loop)) arrange(inner, false);
      return true;
    }
    if (!is_nested_perfectly(draft_, own[0]) && (own[0].needs_interchange || own[0].rows == loop)) {
      if (!can_move_sums(draft_, own[0])) expand_operands(editor_, own[0]);
      if (const std::vector<Statements> groups = components_of(draft_, loop); groups.size() > 1) {
        for (const int piece : distribute(loop, groups)) arrange(piece, false);
        return true;
      }
    }
    const auto can_be_blocked = [&](const Contraction& one) {
      return one.rows == own[0].rows && (own.size() == 1 || one.rows == loop) && can_move_sums(draft_, one);
    };
    return std::ranges::all_of(own, can_be_blocked) && block_contractions(editor_, std::move(own));
  }

  std::vector<int> distribute(int loop, const std::vector<Statements>& groups) {
    const std::string name = loop_names(draft_, {loop});
    const std::vector<int> pieces = editor_.distribute(loop, groups);
    rules::kDistribute.applied(
        draft_, pieces[0], "Distributes " + name + ", so that each part can have its own order of loops.");
    return pieces;
  }

  /// Decides on this loop, and then on those inside it.
  void arrange(int loop, bool tiled) {
    const bool nested = !inner_loops(draft_, loop).empty();
    if (nested && !tiled && !size_ && arrange_contractions(loop)) return;
    if (tiled || (nested && wants_other_order(loop))) {
      if (const std::vector<Statements> groups = components_of(draft_, loop); groups.size() > 1) {
        for (const int piece : distribute(loop, groups)) arrange_band(piece, tiled);
        return;
      }
      if (statements_under(*draft_.locate(loop).node).size() > 1)
        rules::kDistribute.declined(
            draft_, loop,
            "A cycle of dependences holds the statements of " + loop_names(draft_, {loop}) + " together.");
    }
    arrange_band(loop, tiled);
  }

  /// Whether it comes from one of the loops of a `collapse` clause, and not from the last.
  bool is_collapsed_by_author(int loop) {
    const Scop& scop = draft_.scop();
    const SourceRange range = draft_.locate(loop).loop().range;
    for (const PlacedLeaf& placed : leaves_of(scop.original.root)) {
      const auto own = std::ranges::find(placed.loops, range, &Loop::range);
      for (const AuthorLoop& author : scop.author_loops) {
        const auto first = std::ranges::find(placed.loops, author.loop, &Loop::id);
        if (author.pragma->has_threads() && own != placed.loops.end() && first <= own &&
            own - first + 1 < author.pragma->loops)
          return true;
      }
    }
    return false;
  }

  void arrange_band(int loop, bool tiled) {
    if (!tiled && is_collapsed_by_author(loop)) {
      rules::kTile.declined(
          draft_, loop,
          "The author shares " + loop_names(draft_, {loop}) +
              " among threads with the loop inside it, so it may be short, and stays whole.");
    } else if (perfect_chain(*draft_.locate(loop).node).size() > 1) {
      const FactsByLoop facts = facts_of(draft_);
      const std::vector<int> band = band_at(draft_, loop, facts);
      const bool is_serial_band = !tiled && !size_ && band.size() > 1 && !facts.at(loop).parallel;
      if (is_serial_band && tile_stencil(editor_, band)) return arrange(loop, true);
      if (is_serial_band && block(band)) return;
      if (!tiled && band.size() > 1 && tile(band, facts)) {
        arrange(loop, true);
        return;
      }
      if (!tiled && band.size() == 1)
        rules::kTile.declined(draft_, loop,
                              loop_names(draft_, {loop}) + " is not permutable with the loop inside it.");
      loop = choose_outermost(band, tiled);
    } else if (!tiled && !inner_loops(draft_, loop).empty()) {
      rules::kTile.declined(
          draft_, loop,
          loop_names(draft_, {loop}) + " holds more than one loop or statement, so it starts no band.");
    }
    for (const int inner : inner_loops(draft_, loop)) arrange(inner, tiled);
  }

  bool block(const std::vector<int>& band) {
    const std::optional<Blocks> blocks = block_triangle(editor_, band);
    if (!blocks) return false;
    for (const int edge : blocks->edges) arrange(edge, true);
    arrange(blocks->interior, false);
    return true;
  }

  /// Puts outermost the band's first loop that is neither short nor the best innermost one, and returns it.
  int choose_outermost(const std::vector<int>& band, bool tiled) {
    std::vector<int> loops = band;
    std::erase_if(loops, [&](int loop) { return is_short(draft_, loop); });
    if (loops.empty()) return band[0];
    const std::vector<AccessStrides> heavy = heavy_statements(draft_, band[0]);
    std::vector<int> rivals = loops_from(draft_, heavy[0], band[0]);
    if (heavy.size() > 1 || rivals.empty()) rivals = loops;
    if (loops.size() > 1) std::erase(loops, best_innermost(heavy, rivals, tiled));
    const auto decline = [&](const std::string& reason) {
      rules::kInterchange.declined(draft_, band[0], reason);
      return band[0];
    };
    if (band.size() == 1) return band[0];
    const std::string outer = loop_names(draft_, {band[0]});
    if (loops[0] == band[0]) return decline("Memory would be walked no better with " + outer + " innermost.");
    Editor attempt = editor_;
    attempt.run(steps::kInterchange, {band[0], loops[0]});
    if (!draft_.subject->dependences.privates.empty() && !attempt.is_legal())
      return decline("Moving " + outer + " inward would part a private variable's write from its read.");
    editor_ = std::move(attempt);
    rules::kInterchange.applied(draft_, band[0],
                                "Moves " + outer + " inside " + loop_names(draft_, {loops[0]}) +
                                    ", for cheaper steps through memory in the inner loop.");
    return loops[0];
  }

  /// The innermost loop gets long rows, for vectors and the prefetcher. The others share what is left of a
  /// second-level cache.
  std::vector<long long> sizes_for_cache(const std::vector<int>& band) {
    const std::vector<AccessStrides> heavy = heavy_statements(draft_, band[0]);
    const auto [work, data] = heavy[0].work_and_data(band[0]);
    std::vector<long long> sizes(band.size(), data > 2 ? sizes_.side_of_cubes : sizes_.side);
    std::vector<int> loops = loops_from(draft_, heavy[0], band[0]);
    if (work <= data || loops.empty()) return sizes;
    const auto innermost = std::ranges::find(band, best_innermost(heavy, loops, true));
    if (innermost != band.end())
      sizes[innermost - band.begin()] = data == 1 ? sizes_.row_of_vectors : sizes_.row;
    return sizes;
  }

  /// A nest that reads its data once gains nothing from a cache, and is tiled only for a wavefront. Its rows
  /// stay long for the prefetcher, as far as that leaves several tiles.
  std::vector<long long> sizes_for_threads(const std::vector<int>& band) {
    long long row = sizes_.row_of_vectors;
    for (const int loop : band) {
      const std::optional<long long> most = most_iterations(draft_, loop, draft_.scop().valid());
      while (most && row > sizes_.side && *most < kFewestTiles * row) row /= 2;
    }
    std::vector<long long> sizes(band.size(), band.size() > 2 ? sizes_.side : row);
    sizes.back() = row;
    return sizes;
  }

  bool has_parallel_loop(int top, const FactsByLoop& facts) {
    const Place place = draft_.locate(top);
    bool found = std::ranges::any_of(place.loops_above(),
                                     [&](const Loop* loop) { return facts.at(loop->id).parallel; });
    for_each_loop(*place.node, [&](const Loop& loop) { found = found || facts.at(loop.id).parallel; });
    return found;
  }

  struct Tiling {
    std::vector<long long> sizes;  ///< Empty if the band is better left whole.
    const char* reason;
  };

  Tiling tiling_for(const std::vector<int>& band, const FactsByLoop& facts) {
    if (size_ == 0) return {{}, "`tile=0` asks for no tiles."};
    if (size_) return {std::vector<long long>(band.size(), *size_), "as `tile=` asks."};
    if (is_worth_tiling(draft_, band))
      return {sizes_for_cache(band), "so that reused data stays in the cache."};
    if (!has_parallel_loop(band[0], facts))
      return {sizes_for_threads(band), "so that tiles can run in parallel."};
    return {{}, "tiles would keep no more data in the cache, and a loop is parallel already."};
  }

  bool tile(const std::vector<int>& band, const FactsByLoop& facts) {
    const auto decline = [&](const std::string& reason) {
      rules::kTile.declined(draft_, band[0], "Leaves " + loop_names(draft_, band) + " whole: " + reason);
      return false;
    };
    Tiling tiling = tiling_for(band, facts);
    std::vector<long long>& sizes = tiling.sizes;
    if (sizes.empty()) return decline(tiling.reason);
    // A wavefront of tiles with unequal sides has bounds that take isl minutes to find. Tiles of vectors
    // hold little data, so both of their sides can be long.
    const bool serial = !facts.at(band[0]).parallel && !facts.at(band[1]).parallel;
    const bool vectors = !size_ && std::max(sizes[0], sizes[1]) == sizes_.row_of_vectors;
    if (serial && sizes[0] != sizes[1])
      sizes[0] = sizes[1] = vectors ? sizes_.row : std::min(sizes[0], sizes[1]);
    const auto size_of = [&](int loop) { return sizes[std::ranges::find(band, loop) - band.begin()]; };
    std::vector<int> loops;
    std::vector<std::string> words;
    for (size_t k = 0; k < band.size(); ++k) {
      if (most_iterations(draft_, band[k]).value_or(sizes[k] + 1) <= sizes[k]) continue;
      if (!tile_loops_of(draft_, draft_.locate(band[k])).empty()) continue;  // A block of pivots.
      loops.push_back(band[k]);
      words.push_back(std::to_string(sizes[k]));
    }
    if (loops.empty()) return decline("none of them would fill more than one tile.");
    const std::vector<const Loop*> around = draft_.locate(band[0]).loops_above();
    bool parallel =
        std::ranges::any_of(around, [&](const Loop* loop) { return facts.at(loop->id).parallel; });
    Editor attempt = editor_;
    attempt.run(steps::kTile, loops, {{"size", joined(words, ",")}});
    if (!draft_.subject->dependences.privates.empty() && !attempt.is_legal())
      return decline("tiles would part a private variable's write from its read.");
    rules::kTile.applied(attempt.draft, loops[0],
                         "Tiles " + loop_names(draft_, loops) + ", " + tiling.reason);

    std::vector<int> tiles;
    const FactsByLoop tiled_facts = facts_of(attempt.draft);
    for (const int loop : loops) {
      tiles.push_back(tile_loops_of(attempt.draft, attempt.draft.locate(loop)).back()->id);
      parallel = parallel || tiled_facts.at(tiles.back()).parallel;
    }
    editor_ = std::move(attempt);
    if (parallel) {
      rules::kWavefront.declined(draft_, tiles[0], "The tiles lie in a parallel loop already.");
    } else if (const std::string reason = why_no_threads(draft_.scop()); !reason.empty()) {
      rules::kWavefront.declined(draft_, tiles[0], reason);
    } else if (tiles.size() < 2 || size_of(loops[0]) != size_of(loops[1])) {
      rules::kWavefront.declined(draft_, tiles[0], "A wavefront needs two tile loops of equal size.");
    } else {
      run_in_wavefront(tiles[0], tiles[1]);
    }
    return true;
  }

  void run_in_wavefront(int outer, int inner) {
    Editor attempt = editor_;
    attempt.run(steps::kWavefront, {outer, inner});
    if (!draft_.subject->dependences.privates.empty() && !attempt.is_legal())
      return rules::kWavefront.declined(draft_, outer,
                                        "It would part a private variable's write from its read.");
    editor_ = std::move(attempt);
    rules::kWavefront.applied(
        draft_, outer,
        "No tile loop is parallel, so tiles run by diagonals of " + loop_names(draft_, {outer, inner}) + ".");
  }

  Editor& editor_;
  Draft& draft_;
  TileSize size_;
  Sizes sizes_;
};

}  // namespace

void improve_locality(Editor& editor, TileSize size) { Planner(editor, size).run(); }

}  // namespace polyplay::transform
