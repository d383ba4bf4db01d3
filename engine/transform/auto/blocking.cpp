// The steps for a contraction, and their sizes. contraction.h shows the nest that they make.
#include <algorithm>
#include <bit>
#include <deque>

#include "model/buffers.h"
#include "support/sorting.h"
#include "transform/auto/contraction.h"
#include "transform/auto/remarks.h"
#include "transform/names.h"
#include "transform/words.h"

namespace polyplay::transform {
namespace {

/// Independent sums that keep two pipelines of latency 4 busy.
constexpr long long kSumsInFlight = 8;
/// More rows would be more streams than the prefetcher follows.
constexpr long long kMostRows = 7;
/// What is taken for the length of a sum that cannot be tiled.
constexpr long long kUsualSumBytes = 8192;

/// The order of the loops, from the outside in.
enum Rank { kMovingVectors, kOuterTile, kInnerTile, kReusing, kRows, kLanes, kSum };

using Stream = AccessStrides::Stream;

long long round_down_to_power(long long number) {
  return static_cast<long long>(std::bit_floor(static_cast<unsigned long long>(std::max(number, 1LL))));
}

class Blocker {
 public:
  Blocker(Editor& editor, Contraction contraction)
      : editor_(editor),
        draft_(editor.draft),
        nest_(std::move(contraction)),
        target_(*draft_.subject->target) {
    choose_registers();
    choose_packed();
  }

  long long rows() const { return rows_; }

  void make_vectors() {
    editor_.run(steps::kVectorize, {nest_.lanes}, {{"width", std::to_string(width_)}});
    applied(nest_.lanes, "Runs " + std::to_string(width_) + " sums side by side in vectors, along " +
                             name(nest_.lanes) + ". Each keeps its order, and so its bits.");
    editor_.run(steps::kPromote, {nest_.lanes});
    applied(nest_.lanes, "Keeps the running sums in registers, and stores each once.");
  }

  void arrange_loops() {
    const bool is_perfect = is_nested_perfectly(draft_, nest_);
    if (!is_perfect && !nest_.needs_interchange) return;
    const FactsByLoop facts = facts_of(draft_);
    const Place start = draft_.locate(is_perfect ? nest_.first : nest_.sums[0]);
    const int parent = start.parent().loop ? loop_of(start.parent()).id : -1;
    const size_t position = start.position();
    const auto chain = [&] { return perfect_chain(draft_.node_at(parent).children[position]); };
    const std::vector<int> tiles = is_perfect ? tile_for_caches(chain()) : std::vector<int>();
    if (!tiles.empty()) {
      applied(tiles[0], "This is a contraction over " + loop_names(draft_, nest_.sums) +
                            ". Cuts it into blocks whose reused operand stays in the cache.");
    }
    std::vector<int> wanted = chain();
    const auto rank = [&](int loop) {
      if (std::ranges::count(tiles, loop) > 0) return loop == tiles[0] ? kOuterTile : kInnerTile;
      if (std::ranges::count(nest_.sums, loop) > 0) return kSum;
      if (loop == nest_.lanes || loop == nest_.rows) return loop == nest_.rows ? kRows : kLanes;
      const bool stays_inside = is_short(draft_, loop) || !facts.at(loop).parallel;
      if (stays_inside && draft_.locate(loop).is_inside(draft_.locate(nest_.lanes))) return kSum;
      return moves_vectors(loop) ? kMovingVectors : kReusing;
    };
    std::map<int, std::pair<Rank, size_t>> ranks;
    for (const int loop : wanted) ranks.emplace(loop, std::pair(rank(loop), ranks.size()));
    for (const auto& [loop, place] : ranks) {
      if (place.first == kReusing) reusing_.insert(loop);
    }
    sort_by(wanted, [&](int loop) { return ranks.at(loop); });
    const size_t steps = editor_.script.size();
    for (size_t k = 0; k < wanted.size(); ++k) {
      if (chain()[k] != wanted[k]) editor_.run(steps::kInterchange, {chain()[k], wanted[k]});
    }
    if (editor_.script.size() == steps) return;
    if (!tiles.empty()) {
      applied(tiles[0], "Orders the loops so that a block is used in full before the next is loaded.");
    } else {
      applied(nest_.lanes, "This is a contraction. Moves " + loop_names(draft_, nest_.sums) +
                               " inside, so that results can stay in registers.");
    }
  }

  /// Once for each run of the loops that reuse the vectors.
  void pack() {
    if (packed_.empty()) return;
    const int user = nest_.rows < 0 ? nest_.reuse : nest_.rows;
    std::vector<const Loop*> above = draft_.locate(user).loops_above();
    while (!above.empty() && reusing_.contains(above.back()->id)) above.pop_back();
    Options options{{"shared", editor_.reference(user)}};
    if (!above.empty()) options.insert(options.begin(), {"at", editor_.reference(above.back()->id)});
    Editor attempt = editor_;
    try {
      attempt.run(make_step(steps::kPack, {packed_.begin(), packed_.end()}, options));
    } catch (const Error& error) {
      if (error.failure == Failure::kLimit) throw;
      return rules::kContraction.declined(draft_, nest_.lanes, error.diagnostic.message);
    }
    if (!attempt.is_legal())
      return rules::kContraction.declined(draft_, nest_.lanes,
                                          "A packed copy would miss what the block writes.");
    editor_ = std::move(attempt);
    applied(nest_.lanes, "Copies the vectors into panels, in the order in which the sum reads them.");
  }

 private:
  std::string name(int loop) { return loop_names(draft_, {loop}); }
  void applied(int loop, std::string message) {
    rules::kContraction.applied(draft_, loop, std::move(message));
  }

  bool moves_with_sum(const AccessStrides& strides, const Stream& stream) const {
    return std::ranges::any_of(nest_.sums,
                               [&](int sum) { return strides.stride(stream, sum) != Stride::kStill; });
  }

  /// A quarter of the registers is left for the operands.
  void choose_registers() {
    const std::vector<int> temporaries = facts_of(draft_).at(nest_.sums.back()).privates;
    long long results = 0;
    for (const AccessStrides& strides : nest_.body) {
      for (const Stream& stream : strides.streams()) {
        bytes_ = std::max(bytes_, draft_.scop().arrays[stream.array].element_bytes);
        results += stream.writes && std::ranges::count(temporaries, stream.array) == 0 ? 1 : 0;
      }
    }
    results = std::max(results, 1LL);
    const long long lanes = std::max(target_.vector_bytes / bytes_, 1LL);
    const long long budget = std::max(target_.vector_registers * 3 / 4 / results, 1LL);
    long long vectors =
        round_down_to_power((nest_.rows < 0 ? kSumsInFlight : target_.vector_registers / 8) / results);
    width_ = std::max(vectors * lanes, 2LL);
    if (const std::optional<long long> length = most_iterations(draft_, nest_.lanes);
        length && *length <= lanes * target_.vector_registers / 4) {
      const auto odd_lanes = static_cast<unsigned long long>(*length % lanes);
      vectors = *length / lanes + std::popcount(odd_lanes);
      width_ = 2 * round_down_to_power(*length - 1);
    }
    if (nest_.rows < 0) return;
    const long long most = rows_ = std::clamp(budget / vectors, 1LL, kMostRows);
    const std::optional<long long> count = most_iterations(draft_, nest_.rows);
    for (long long rows = most; count && 2 * rows > most; --rows) {
      if (*count % rows != 0) continue;
      rows_ = rows;
      break;
    }
  }

  /// Operands that lie across the lanes must be packed. Others gain by it if their rows are long.
  void choose_packed() {
    if (nest_.reuse < 0 || draft_.scop().may_stop_early) return;
    const std::optional<long long> length = most_iterations(draft_, nest_.lanes);
    for (const AccessStrides& strides : nest_.body) {
      for (const Stream& stream : strides.streams()) {
        const Stride stride = strides.stride(stream, nest_.lanes);
        const Array& array = draft_.scop().arrays[stream.array];
        if (stride == Stride::kStill || !moves_with_sum(strides, stream) || !stream.has_plain_subscripts() ||
            !can_copy_elements(array))
          continue;
        if (stride != Stride::kNext || (nest_.rows >= 0 && length.value_or(width_ + 1) > width_))
          packed_.insert(array.name);
      }
    }
  }

  bool is_longer(int loop, long long size) {
    return most_iterations(draft_, loop).value_or(size + 1) > size &&
           tile_loops_of(draft_, draft_.locate(loop)).empty();
  }

  /// The rows of the other operand fit the first cache, and the packed block takes half of the second.
  std::vector<int> tile_for_caches(const std::vector<int>& chain) {
    if (packed_.empty() || nest_.rows < 0) return {};
    const int sum = nest_.sums[0];
    const long long deepest = round_down_to_power(target_.first_cache_bytes / (rows_ * bytes_));
    const bool cuts_sum =
        nest_.sums.size() == 1 && std::ranges::count(chain, sum) > 0 && is_longer(sum, deepest);
    const long long depth = cuts_sum || !is_longer(sum, deepest) ? deepest : kUsualSumBytes / bytes_;
    const long long breadth =
        std::max(round_down_to_power(target_.second_cache_bytes / 2 / (depth * bytes_)), width_);
    std::vector<int> loops;
    std::vector<std::string> sizes;
    for (const auto& [loop, size] : {std::pair{nest_.lanes, breadth}, {sum, depth}}) {
      if (loop == sum ? !cuts_sum : !is_longer(loop, size)) continue;
      loops.push_back(loop);
      sizes.push_back(std::to_string(size));
    }
    if (!loops.empty()) editor_.run(steps::kTile, loops, {{"size", joined(sizes, ",")}});
    for (int& loop : loops) loop = tile_loops_of(draft_, draft_.locate(loop)).back()->id;
    return loops;
  }

  bool moves_vectors(int loop) const {
    return std::ranges::any_of(nest_.body, [&](const AccessStrides& strides) {
      return std::ranges::any_of(strides.streams(), [&](const Stream& stream) {
        return moves_with_sum(strides, stream) && strides.stride(stream, nest_.lanes) != Stride::kStill &&
               strides.stride(stream, loop) != Stride::kStill;
      });
    });
  }

  Editor& editor_;
  Draft& draft_;
  const Contraction nest_;
  const Target& target_;
  long long bytes_ = sizeof(int);  ///< Of the widest element. C computes in nothing narrower than `int`.
  long long width_ = 0;
  long long rows_ = 1;
  std::set<std::string> packed_;
  std::set<int> reusing_;  ///< The loops of rank kReusing.
};

}  // namespace

bool block_contractions(Editor& editor, std::vector<Contraction> contractions) {
  const auto attempt = [&] {
    Editor blocked = editor;
    std::deque<Blocker> blockers;
    long long rows = kMostRows;
    for (const Contraction& one : contractions) {
      blockers.emplace_back(blocked, one).arrange_loops();
      rows = std::min(rows, blockers.back().rows());
    }
    if (const int loop = contractions[0].rows; rows > 1) {
      blocked.run(steps::kJam, {loop}, {{"factor", std::to_string(rows)}});
      rules::kContraction.applied(blocked.draft, loop,
                                  "Takes " + std::to_string(rows) + " rows of " +
                                      loop_names(blocked.draft, {loop}) +
                                      " at once, which share each vector that they load.");
    }
    for (Blocker& blocker : blockers) blocker.make_vectors();
    if (!blocked.is_legal()) return false;
    for (Blocker& blocker : blockers) blocker.pack();
    editor = std::move(blocked);
    return true;
  };
  if (attempt()) return true;
  if (contractions[0].rows >= 0) {
    for (Contraction& one : contractions) {
      if (one.first == one.rows && !one.needs_interchange) one.first = one.lanes;
      one.rows = -1;
    }
    if (attempt()) return true;
  }
  rules::kContraction.declined(editor.draft, contractions[0].first,
                               "A block of sums along " + loop_names(editor.draft, {contractions[0].lanes}) +
                                   " would break a dependence.");
  return false;
}

}  // namespace polyplay::transform
