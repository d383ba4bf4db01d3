#include "transform/auto/locality.h"

#include <algorithm>

#include "transform/auto/profile.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

constexpr long long kTile = 32;
constexpr long long kTileOfCubes = 16;  ///< For three-dimensional data.
constexpr long long kRow = 256;
constexpr long long kRowOfVectors = 1024;  ///< For one-dimensional data.
constexpr long long kFirstJam = 4;
constexpr long long kSecondJam = 2;
constexpr size_t kMostJammedAccesses = 8;  ///< For a second jam, past which registers run out.

std::map<int, LoopFacts> facts_of(const Draft& draft) {
  return loop_facts(draft.scop(), draft.subject->dependences, draft.schedule);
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

std::vector<int> band_at(Draft& draft, int loop, const std::map<int, LoopFacts>& facts) {
  std::vector<int> band = perfect_chain(*draft.locate(loop).node);
  band.resize(std::clamp<size_t>(facts.at(loop).permutable, 1, band.size()));
  return band;
}

/// About the cycles that an instance takes with this loop innermost. A jump between rows costs less in a
/// tile, where the line is still in the cache when the next column needs it.
int cost_as_innermost(const Profile& profile, int loop, bool tiled) {
  const Motion motion = profile.motion(loop);
  if (!motion.moves) return 100;
  const int jumps = motion.strided * (tiled ? 8 : 16);
  return jumps + (profile.recurs_along(loop) ? 4 + 3 * motion.adjacent : 2 * motion.adjacent);
}

/// The last of the best, so that a loop stays innermost unless another beats it.
int best_innermost(const std::vector<Profile>& profiles, const std::vector<int>& loops, bool tiled) {
  int best = loops.back();
  int least = -1;
  for (const int loop : loops) {
    int cost = 0;
    for (const Profile& profile : profiles) cost += cost_as_innermost(profile, loop, tiled);
    if (least >= 0 && cost > least) continue;
    least = cost;
    best = loop;
  }
  const auto jumps = [&](int loop) {
    int count = 0;
    for (const Profile& profile : profiles) count += profile.motion(loop).strided;
    return count;
  };
  // Without tiles, trading some walks down columns for others gains nothing.
  return tiled || 2 * jumps(best) <= jumps(loops.back()) ? best : loops.back();
}

/// The statement's loops from `first` inward, without the short ones.
std::vector<int> loops_from(Draft& draft, const Profile& profile, int first) {
  std::vector<int> loops(std::ranges::find(profile.loops(), first), profile.loops().end());
  std::erase_if(loops, [&](int loop) { return is_short(draft, loop); });
  return loops;
}

bool reuses_data(const Profile& profile, int loop) {
  const auto [work, data] = profile.work_and_data(loop);
  return work > data && data > 0;
}

/// Whether each loop walks some array by columns, as in a transposition. With a recurrence, `jam` serves
/// better than tiles.
bool is_transposing(Draft& draft, const Profile& profile, int top) {
  const std::vector<int> loops = loops_from(draft, profile, top);
  return std::ranges::any_of(loops, [&](int loop) { return profile.motion(loop).adjacent > 0; }) &&
         std::ranges::all_of(loops, [&](int loop) {
           return profile.motion(loop).strided > 0 && !profile.recurs_along(loop);
         });
}

bool is_worth_tiling(Draft& draft, const std::vector<int>& band) {
  if (std::ranges::count_if(band, [&](int loop) { return !is_short(draft, loop); }) < 2) return false;
  return std::ranges::any_of(heavy_statements(draft, band[0]), [&](const Profile& profile) {
    return reuses_data(profile, band[0]) || is_transposing(draft, profile, band[0]);
  });
}

class Planner {
 public:
  Planner(Editor& editor, TileSize size) : editor_(editor), draft_(editor.draft), size_(size) {}

  void run() {
    if (!size_) cut_at_pivots();
    for (const int loop : loops_among(draft_.root().children)) arrange(loop, false);
    if (size_) return;
    for (const int loop : loops_among(draft_.root().children)) jam_under(loop);
  }

 private:
  /// Whether some statement would run faster with an outer loop innermost.
  bool wants_other_order(int loop) {
    return std::ranges::any_of(heavy_statements(draft_, loop), [&](const Profile& profile) {
      const std::vector<int> loops = loops_from(draft_, profile, loop);
      return loops.size() > 1 && loops[0] == loop && best_innermost({profile}, loops, false) == loop;
    });
  }

  /// Decides on this loop, and then on those inside it.
  void arrange(int loop, bool tiled) {
    const bool nested = !inner_loops(draft_, loop).empty();
    if (tiled || (nested && wants_other_order(loop))) {
      if (const std::vector<Statements> groups = components_of(draft_, loop); groups.size() > 1) {
        for (const int piece : editor_.distribute(loop, groups)) arrange_band(piece, tiled);
        return;
      }
    }
    arrange_band(loop, tiled);
  }

  void arrange_band(int loop, bool tiled) {
    if (perfect_chain(*draft_.locate(loop).node).size() > 1) {
      const std::map<int, LoopFacts> facts = facts_of(draft_);
      const std::vector<int> band = band_at(draft_, loop, facts);
      if (!tiled && band.size() > 1 && tile(band, facts)) {
        arrange(loop, true);
        return;
      }
      loop = bring_out(band, tiled);
    }
    for (const int inner : inner_loops(draft_, loop)) arrange(inner, tiled);
  }

  /// Puts outermost the first loop of the band that is not wanted further in, and returns it.
  int bring_out(const std::vector<int>& band, bool tiled) {
    std::vector<int> loops = band;
    std::erase_if(loops, [&](int loop) { return is_short(draft_, loop); });
    if (loops.empty()) return band[0];
    const std::vector<Profile> heavy = heavy_statements(draft_, band[0]);
    std::vector<int> rivals = loops_from(draft_, heavy[0], band[0]);
    if (heavy.size() > 1 || rivals.empty()) rivals = loops;
    if (loops.size() > 1) std::erase(loops, best_innermost(heavy, rivals, tiled));
    if (loops[0] == band[0]) return band[0];
    Editor attempt = editor_;
    attempt.run("interchange", {band[0], loops[0]});
    if (!draft_.subject->dependences.privates.empty() && !attempt.is_legal()) return band[0];
    editor_ = std::move(attempt);
    return loops[0];
  }

  /// The innermost loop gets long rows, for vectors and the prefetcher. The others share what is left of a
  /// second-level cache.
  std::vector<long long> sizes_for(const std::vector<int>& band) {
    if (size_) return std::vector<long long>(band.size(), *size_);
    const std::vector<Profile> heavy = heavy_statements(draft_, band[0]);
    const auto [work, data] = heavy[0].work_and_data(band[0]);
    std::vector<long long> sizes(band.size(), data > 2 ? kTileOfCubes : kTile);
    std::vector<int> loops = loops_from(draft_, heavy[0], band[0]);
    if (work <= data || loops.empty()) return sizes;
    const auto innermost = std::ranges::find(band, best_innermost(heavy, loops, true));
    if (innermost != band.end()) sizes[innermost - band.begin()] = data == 1 ? kRowOfVectors : kRow;
    return sizes;
  }

  bool has_parallel_loop(int top, const std::map<int, LoopFacts>& facts) {
    const Place place = draft_.locate(top);
    bool found = std::ranges::any_of(place.loops_above(),
                                     [&](const Loop* loop) { return facts.at(loop->id).parallel; });
    for_each_loop(*place.node, [&](const Loop& loop) { found = found || facts.at(loop.id).parallel; });
    return found;
  }

  bool tile(const std::vector<int>& band, const std::map<int, LoopFacts>& facts) {
    if (size_ ? *size_ == 0 : has_parallel_loop(band[0], facts) && !is_worth_tiling(draft_, band))
      return false;
    std::vector<long long> sizes = sizes_for(band);
    // A wavefront of tiles with unequal sides has bounds that take isl minutes to find. Tiles of vectors
    // hold little data, so both of their sides can be long.
    const bool serial = !facts.at(band[0]).parallel && !facts.at(band[1]).parallel;
    const bool vectors = !size_ && std::max(sizes[0], sizes[1]) == kRowOfVectors;
    if (serial) sizes[0] = sizes[1] = vectors ? kRow : std::min(sizes[0], sizes[1]);
    const auto size_of = [&](int loop) { return sizes[std::ranges::find(band, loop) - band.begin()]; };
    std::vector<int> loops;
    std::vector<std::string> words;
    for (size_t k = 0; k < band.size(); ++k) {
      if (most_iterations(draft_, band[k]).value_or(sizes[k] + 1) <= sizes[k]) continue;
      loops.push_back(band[k]);
      words.push_back(std::to_string(sizes[k]));
    }
    if (loops.empty()) return false;
    const std::vector<const Loop*> around = draft_.locate(band[0]).loops_above();
    bool parallel =
        std::ranges::any_of(around, [&](const Loop* loop) { return facts.at(loop->id).parallel; });
    Editor attempt = editor_;
    attempt.run("tile", loops, {{"size", joined(words, ",")}});
    if (!draft_.subject->dependences.privates.empty() && !attempt.is_legal()) return false;

    std::vector<int> tiles;
    const std::map<int, LoopFacts> tiled_facts = facts_of(attempt.draft);
    for (const int loop : loops) {
      tiles.push_back(tile_loops_of(attempt.draft, attempt.draft.locate(loop)).back()->id);
      parallel = parallel || tiled_facts.at(tiles.back()).parallel;
    }
    editor_ = attempt;
    if (parallel || tiles.size() < 2 || size_of(loops[0]) != size_of(loops[1])) return true;
    attempt.run("wavefront", {tiles[0], tiles[1]});
    if (draft_.subject->dependences.privates.empty() || attempt.is_legal()) editor_ = std::move(attempt);
    return true;
  }

  /// What jamming `outer` into `inner` would gain: independent chains beside a recurrence, and loads and
  /// stores that the copies share.
  static int gain_of_jam(const std::vector<Profile>& profiles, int outer, int inner, bool recurs) {
    int gain = 0;
    for (const Profile& profile : profiles) {
      const Motion across = profile.motion(outer);
      if (!across.moves) return 0;
      gain += profile.shared_along(outer, inner);
      if (recurs && (!across.same_target || profiles.size() > 1)) gain += 4;
    }
    return gain;
  }

  void jam_under(int top) {
    std::map<int, std::vector<Profile>> by_innermost;
    for (const Profile& profile : heavy_statements(draft_, top)) {
      if (profile.loops().size() > 1) by_innermost[profile.loops().back()].push_back(profile);
    }
    const std::map<int, LoopFacts> facts = facts_of(draft_);
    std::map<int, bool> tried;
    for (const auto& [inner, profiles] : by_innermost) {
      if (is_short(draft_, inner) || !inner_loops(draft_, inner).empty()) continue;
      const bool recurs =
          !facts.at(inner).parallel && (profiles.size() > 1 || profiles[0].recurs_along(inner));
      jam_into(inner, profiles, recurs, tried);
    }
  }

  /// Jams the one or two loops just around `inner` that gain most. `tried` says which have been, or cannot
  /// be.
  void jam_into(int inner, const std::vector<Profile>& profiles, bool recurs, std::map<int, bool>& tried) {
    const std::vector<int>& loops = profiles[0].loops();
    std::vector<std::pair<int, size_t>> choices;  // Gain and depth.
    for (size_t k = loops.size() > 3 ? loops.size() - 3 : 0; k + 1 < loops.size(); ++k) {
      const int gain = gain_of_jam(profiles, loops[k], inner, recurs);
      if (gain > 0 && !is_short(draft_, loops[k])) choices.emplace_back(gain, k);
    }
    std::ranges::sort(choices, std::greater<>());
    // Partial groups of two loops at once have too many shapes where other statements or skews cut them.
    const bool plain =
        profiles.size() == 1 && profiles[0].accesses() <= kMostJammedAccesses && !profiles[0].is_skewed();
    long long factor = kFirstJam;
    for (const auto& [gain, depth] : choices) {
      const auto [jammed, is_new] = tried.try_emplace(loops[depth], false);
      if (jammed->second) return;
      if (!is_new) continue;
      if (factor == kSecondJam && (!plain || leaves_under(*draft_.locate(loops[depth]).node).size() > 1))
        return;
      Editor attempt = editor_;
      attempt.run("jam", {loops[depth]}, {{"factor", std::to_string(factor)}});
      if (!attempt.is_legal()) continue;
      editor_ = std::move(attempt);
      jammed->second = true;
      factor = kSecondJam;
    }
  }

  void cut_at_pivots() {
    const Node& nest = draft_.root().children.at(0);
    if (leaves_under(nest).size() > 1) return;
    const std::vector<int> chain = perfect_chain(nest);
    if (chain.size() < 2 || facts_of(draft_).at(chain.back()).parallel) return;
    if (!heavy_statements(draft_, chain[0])[0].recurs_along(chain.back())) cut_at_pivot(chain.back());
  }

  /// A loop may be serial only because all iterations read what one writes, where it meets an outer loop's
  /// variable. On either side of that pivot it is parallel.
  void cut_at_pivot(int loop) {
    for (const Loop* outer : draft_.locate(loop).loops_above()) {
      if (outer->tile || draft_.notes.at(loop).sign < 0) continue;
      Editor attempt = editor_;
      attempt.run("cut", {loop}, {{"at", outer->name + "+1"}});
      const int past = attempt.draft.next_id - 1;
      std::map<int, LoopFacts> facts = facts_of(attempt.draft);
      if (!facts.contains(loop) || past < draft_.next_id || !facts[past].parallel) continue;
      attempt.run("cut", {loop}, {{"at", outer->name}});
      if (!facts_of(attempt.draft)[loop].parallel) continue;
      editor_ = std::move(attempt);
      return;
    }
  }

  Editor& editor_;
  Draft& draft_;
  TileSize size_;
};

void mark_under(Editor& editor, int loop, const std::map<int, LoopFacts>& facts, bool in_parallel) {
  Draft& draft = editor.draft;
  const auto is_unrolled = [&](int id) { return !draft.notes.at(id).requests.empty(); };
  if (is_unrolled(loop)) return;
  const Place place = draft.locate(loop);
  LoopPath path = place.loops_above();
  path.push_back(&place.loop());
  const std::vector<int> inner = inner_loops(draft, loop);
  const bool innermost = std::ranges::all_of(inner, is_unrolled);
  const bool useful = facts.at(loop).parallel && (innermost || !in_parallel) &&
                      !last_by_others(points_of(path, leaves_under(*place.node))).is_single_valued();
  if (useful && !in_parallel && !place.loop().parallel) editor.run("parallel", {loop});
  if (useful && innermost && !is_short(draft, loop)) editor.run("vectorize", {loop});
  for (const int id : inner) mark_under(editor, id, facts, in_parallel || useful);
}

}  // namespace

bool has_band_worth_tiling(Draft& draft) {
  const std::map<int, LoopFacts> facts = facts_of(draft);
  return std::ranges::any_of(facts, [&](const auto& entry) {
    const std::vector<int> band = band_at(draft, entry.first, facts);
    return band.size() > 1 && is_worth_tiling(draft, band);
  });
}

bool has_reuse(Draft& draft) {
  return std::ranges::any_of(loops_among(draft.root().children), [&](int loop) {
    return std::ranges::any_of(heavy_statements(draft, loop),
                               [&](const Profile& profile) { return reuses_data(profile, loop); });
  });
}

void improve_locality(Editor& editor, TileSize size) { Planner(editor, size).run(); }

void mark_loops(Editor& editor) {
  const std::map<int, LoopFacts> facts = facts_of(editor.draft);
  for (const int loop : loops_among(editor.draft.root().children)) mark_under(editor, loop, facts, false);
}

}  // namespace polyplay::transform
