#include "transform/auto/contraction.h"

#include <algorithm>
#include <array>

#include "model/buffers.h"
#include "transform/auto/remarks.h"

namespace polyplay::transform {
namespace {

// What it costs to put the lanes along a loop, for each access.
constexpr int kLoadedAsVector = 1;
constexpr int kPackedFirst = 3;
constexpr int kScatteredAfterSum = 3;
constexpr int kGatheredInSum = 100;

constexpr long long kWidestLaneBytes = 8;

using Stream = AccessStrides::Stream;

bool fits_a_lane(const Array& array) {
  const TypePtr& type = array.element;
  return type && (type->kind == Type::kInteger || type->kind == Type::kFloating) &&
         array.element_bytes <= kWidestLaneBytes;
}

class Finder {
 public:
  Finder(Draft& draft, const FactsByLoop& facts, int top, std::vector<AccessStrides> body)
      : draft_(draft), facts_(facts), top_(top), found_{std::move(body)} {}

  std::optional<Contraction> find() && {
    const std::vector<int>& all = found_.body[0].loops();
    const auto top = std::ranges::find(all, top_);
    for (auto loop = top; loop != all.end(); ++loop) {
      const auto keeps_results = [&](const AccessStrides& strides, const Stream& stream) {
        return !stream.writes || strides.stride(stream, *loop) == Stride::kStill;
      };
      const LoopFacts& own = facts_.at(*loop);
      const auto starts_afresh = [&](const AccessStrides&, const Stream& stream) {
        return !stream.writes || std::ranges::count(own.privates, stream.array) > 0;
      };
      if ((!own.parallel || !own.reductions.empty()) && all_streams(keeps_results) &&
          !all_streams(starts_afresh)) {
        found_.sums.push_back(*loop);
      } else if (!is_short(draft_, *loop)) {
        free_.push_back(*loop);
      }
      // Its author keeps a block of sums in a scratch array already.
      const auto is_no_scratch = [&](const AccessStrides& strides, const Stream& stream) {
        return keeps_results(strides, stream) ||
               std::ranges::count(facts_.at(top_).privates, stream.array) == 0;
      };
      if (!found_.sums.empty() && most_iterations(draft_, *loop) && !all_streams(is_no_scratch))
        return std::nullopt;
    }
    if (std::ranges::all_of(found_.sums, [&](int loop) { return is_short(draft_, loop); }))
      return std::nullopt;
    std::copy_if(all.begin(), top, std::back_inserter(around_),
                 [&](int loop) { return !is_short(draft_, loop); });

    int least = kGatheredInSum - 1;
    found_.lanes = -1;
    for (const int loop : free_) {
      const int cost = facts_.at(loop).parallel ? cost_of_lanes(loop) : kGatheredInSum;
      if (cost > least) continue;
      least = cost;
      found_.lanes = loop;
    }
    if (found_.lanes < 0) return std::nullopt;
    for (const int loop : all) {
      if (!shares_vectors(loop, found_.lanes)) continue;
      if (found_.reuse < 0) found_.reuse = loop;
      if (std::ranges::count(free_, loop) > 0) found_.rows = loop;
    }
    // Vectors that are loaded for one use gain nothing over an order that walks whole rows.
    if (found_.reuse < 0 &&
        std::ranges::none_of(
            found_.body, [&](const AccessStrides& strides) { return does_more_than_it_loads(strides); }))
      return std::nullopt;
    found_.first = *std::ranges::find_if(
        all, [&](int loop) { return loop == found_.lanes || loop == found_.rows || loop == found_.sums[0]; });
    if (std::ranges::count(free_, found_.reuse) > 0 && facts_.at(found_.reuse).parallel &&
        std::ranges::count(perfect_chain(*draft_.locate(found_.reuse).node), found_.first) > 0)
      found_.first = found_.reuse;
    found_.needs_interchange = std::ranges::any_of(std::array{found_.lanes, found_.rows}, [&](int loop) {
      return loop >= 0 && std::ranges::find(all, found_.sums[0]) < std::ranges::find(all, loop);
    });
    const Node& sum = *draft_.locate(found_.sums[0]).node;
    // Nested sums keep their order among themselves, so the lanes need be permutable only with the last.
    const auto lanes = std::ranges::find(all, found_.lanes);
    auto last_sum = std::ranges::find(all, found_.sums[0]);
    const auto levels = lanes - last_sum;
    while (last_sum + 1 < lanes && std::ranges::count(found_.sums, last_sum[1]) > 0) ++last_sum;
    // A loop over time also leaves its results in place, and so does one over pivots, but they must stay
    // outside.
    if (found_.needs_interchange && levels < std::ssize(perfect_chain(sum)) &&
        (lanes - last_sum >= facts_.at(*last_sum).permutable ||
         leaves_under(sum).size() > found_.body.size()))
      return std::nullopt;
    return std::move(found_);
  }

 private:
  bool does_more_than_it_loads(const AccessStrides& strides) const {
    return reuses_data(strides, top_) && all_streams([&](const AccessStrides& own, const Stream& stream) {
             return own.dimensions_of(stream, top_) < own.work_and_data(top_).first;
           });
  }

  template <class Test>
  bool all_streams(const Test& test) const {
    return std::ranges::all_of(found_.body, [&](const AccessStrides& strides) {
      return std::ranges::all_of(strides.streams(),
                                 [&](const Stream& stream) { return test(strides, stream); });
    });
  }

  bool moves_with_sum(const AccessStrides& strides, const Stream& stream) const {
    return std::ranges::any_of(found_.sums,
                               [&](int sum) { return strides.stride(stream, sum) != Stride::kStill; });
  }

  /// Whether the sum loads vectors, and `loop` moves none of them.
  bool shares_vectors(int loop, int lanes) const {
    const auto is_vector = [&](const AccessStrides& strides, const Stream& stream) {
      return moves_with_sum(strides, stream) && strides.stride(stream, lanes) != Stride::kStill;
    };
    return loop != lanes && std::ranges::count(free_, loop) + std::ranges::count(around_, loop) > 0 &&
           !all_streams(std::not_fn(is_vector)) &&
           all_streams([&](const AccessStrides& strides, const Stream& stream) {
             return !is_vector(strides, stream) || strides.stride(stream, loop) == Stride::kStill;
           });
  }

  int cost_of_lanes(int lanes) const {
    const auto shares = [&](int loop) { return shares_vectors(loop, lanes); };
    const bool is_reused = std::ranges::any_of(free_, shares) || std::ranges::any_of(around_, shares);
    int cost = 0;
    for (const AccessStrides& strides : found_.body) {
      for (const Stream& stream : strides.streams()) {
        const Stride stride = strides.stride(stream, lanes);
        if (!stream.subscripts || !fits_a_lane(draft_.scop().arrays[stream.array])) return kGatheredInSum;
        if (stride == Stride::kStill) continue;
        if (!moves_with_sum(strides, stream)) {
          cost += stride == Stride::kNext || !stream.writes ? 0 : kScatteredAfterSum;
        } else if (stride == Stride::kNext) {
          cost += kLoadedAsVector;
        } else {
          const bool can_pack = is_reused && stream.has_plain_subscripts() && !draft_.scop().may_stop_early &&
                                can_copy_elements(draft_.scop().arrays[stream.array]);
          cost += can_pack ? kPackedFirst : kGatheredInSum;
        }
      }
    }
    return cost;
  }

  Draft& draft_;
  const FactsByLoop& facts_;
  int top_;
  Contraction found_;
  std::vector<int> free_;    ///< The long loops from `top` inward that are no sums.
  std::vector<int> around_;  ///< The long loops outside it.
};

}  // namespace

std::vector<Contraction> find_contractions(Draft& draft, int top) {
  std::map<int, std::vector<AccessStrides>> by_innermost;
  for (const AccessStrides& strides : heavy_statements(draft, top)) {
    if (strides.loops().size() < 2 || strides.is_skewed() || std::ranges::count(strides.loops(), top) == 0 ||
        draft.scop().statements[strides.statement()].length >= Statement::kHelper)
      return {};
    by_innermost[strides.loops().back()].push_back(strides);
  }
  const auto has_sum = [](const auto& entry) {
    return std::ranges::any_of(entry.second, [](const AccessStrides& strides) {
      return std::ranges::any_of(strides.loops(), [&](int loop) { return strides.along(loop).same_target; });
    });
  };
  if (!std::ranges::all_of(by_innermost, has_sum)) return {};
  const FactsByLoop facts = facts_of(draft);
  std::vector<Contraction> all;
  for (auto& [innermost, body] : by_innermost) {
    std::optional<Contraction> one = Finder(draft, facts, top, std::move(body)).find();
    if (!one) return {};
    all.push_back(std::move(*one));
  }
  return all;
}

bool reveal_contractions(Editor& editor, int top) {
  std::set<std::pair<int, int>> serial;  // Loop and statement.
  for (const AccessStrides& strides : heavy_statements(editor.draft, top)) {
    const std::vector<int> loops = loops_from(editor.draft, strides, top);
    if (loops.size() < 3 || !strides.along(loops.back()).same_target) continue;
    for (size_t k = 1; k + 1 < loops.size(); ++k) serial.emplace(loops[k], strides.statement());
  }
  if (serial.empty()) return false;
  const FactsByLoop facts = facts_of(editor.draft);
  Editor attempt = editor;
  std::set<int> done;
  for (const auto& [loop, statement] : serial) {
    if (facts.at(loop).parallel || !done.insert(loop).second) continue;
    // What follows the sums goes into one loop, since only they gain from more.
    std::vector<Statements> groups = components_of(attempt.draft, loop);
    const auto own = std::ranges::find_if(
        groups, [&, statement = statement](const Statements& group) { return group.contains(statement); });
    while (groups.end() - own > 2) {
      groups[groups.size() - 2].merge(groups.back());
      groups.pop_back();
    }
    if (groups.size() < 2) continue;
    const std::string name = loop_names(attempt.draft, {loop});
    attempt.distribute(loop, groups);
    rules::kDistribute.applied(attempt.draft, loop,
                               "Distributes " + name + ", so that its sums can run side by side.");
  }
  if (attempt.script.size() == editor.script.size() || find_contractions(attempt.draft, top).empty())
    return false;
  editor = std::move(attempt);
  return true;
}

void expand_operands(Editor& editor, const Contraction& contraction) {
  const Scop& scop = editor.draft.scop();
  const std::vector<int> privates = facts_of(editor.draft).at(contraction.sums[0]).privates;
  std::set<std::string> names;
  for (const int array : privates) {
    const auto is_written = [&](const AccessStrides& strides) {
      return std::ranges::any_of(
          strides.streams(), [&](const Stream& stream) { return stream.array == array && stream.writes; });
    };
    if (scop.arrays[array].can_expand() && std::ranges::none_of(contraction.body, is_written))
      names.insert(scop.arrays[array].name);
  }
  if (names.empty()) return;
  Editor attempt = editor;
  attempt.run(make_step(steps::kExpand, {names.begin(), names.end()}));
  if (!attempt.is_legal() || components_of(attempt.draft, contraction.first).size() < 2) return;
  editor = std::move(attempt);
  rules::kContraction.applied(editor.draft, contraction.sums[0],
                              "Keeps each value of a scalar operand, so that the sum can move inside.");
}

bool can_move_sums(Draft& draft, const Contraction& contraction) {
  const Place sum = draft.locate(contraction.sums[0]);
  const std::vector<int> chain = perfect_chain(*sum.node);
  return std::ranges::all_of(std::array{contraction.lanes, contraction.rows}, [&](int loop) {
    return loop < 0 || sum.is_inside(draft.locate(loop)) || std::ranges::count(chain, loop) > 0;
  });
}

bool is_nested_perfectly(Draft& draft, const Contraction& contraction) {
  const std::vector<int> chain = perfect_chain(*draft.locate(contraction.first).node);
  return std::ranges::count(chain, contraction.lanes) > 0 &&
         (contraction.rows < 0 || std::ranges::count(chain, contraction.rows) > 0);
}

}  // namespace polyplay::transform
