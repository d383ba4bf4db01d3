#include "transform/permutable.h"

#include <algorithm>

#include "support/extremes.h"
#include "support/numbers.h"
#include "transform/values.h"

namespace polyplay::transform {
namespace {

constexpr long long kLargestSkew = 16;
constexpr long long kLargestShift = 64;
constexpr int kLargestAligningShift = 4;
constexpr int kMostFusions = 8;

bool skew_and_shift(Editor& editor, int top, int loop) {
  std::vector<int> outer;
  for (const Node* node : chain_between(editor.draft.locate(top), editor.draft.locate(loop))) {
    if (loop_of(*node).has_runtime_size()) return false;
    outer.push_back(loop_of(*node).id);
  }
  outer.pop_back();
  const std::vector<BandDistances> dependences = distances_in_band(editor.draft, top, loop);
  std::vector<long long> factors(outer.size(), kLargestSkew);
  if (!shifts_for(dependences, factors)) return false;
  // Outer distances are not negative, so a larger factor never hurts.
  for (size_t k = factors.size(); k-- > 0;) {
    for (factors[k] = 0; !shifts_for(dependences, factors);) ++factors[k];
  }
  for (size_t k = 0; k < outer.size(); ++k) {
    if (factors[k] != 0) editor.skew(loop, outer[k], factors[k]);
  }
  std::map<long long, Statements> by_amount;
  const long long step = editor.draft.locate(loop).loop().step;
  for (const auto& [statement, shift] :
       shifts_for(dependences, factors).value_or(std::map<int, long long>())) {
    if (shift != 0) by_amount[(shift + step - 1) / step].insert(statement);
  }
  for (const auto& [amount, statements] : by_amount) {
    editor.run(steps::kShift, {loop},
               {{"by", std::to_string(amount)}, {"only", editor.statement_names(statements)}});
  }
  return true;
}

bool fuse_with_least_shift(Editor& editor, int first, int second) {
  for (int by = 0; by <= kLargestAligningShift; ++by) {
    Editor attempt = editor;
    if (by > 0) attempt.run(steps::kShift, {second}, {{"by", std::to_string(by)}});
    attempt.run(steps::kFuse, {first, second});
    if (!attempt.is_legal()) continue;
    editor = std::move(attempt);
    return true;
  }
  return false;
}

void fuse_below(Editor& editor, int top, int& attempts) {
  const auto children = [&]() -> const std::vector<Node>& { return editor.draft.locate(top).node->children; };
  for (size_t k = 0; k < children().size(); ++k) {
    if (!children()[k].loop) continue;
    const int first = loop_of(children()[k]).id;
    while (k + 1 < children().size() && children()[k + 1].loop && ++attempts <= kMostFusions &&
           fuse_with_least_shift(editor, first, loop_of(children()[k + 1]).id)) {
    }
    fuse_below(editor, first, attempts);
  }
}

}  // namespace

std::optional<std::map<int, long long>> shifts_for(const std::vector<BandDistances>& dependences,
                                                   const std::vector<long long>& factors) {
  std::vector<long long> needs;
  for (const BandDistances& along : dependences) {
    const isl::space space = along.distances.space();
    isl::aff distance = coordinate_of(space, factors.size()).as_aff();
    isl::set same_outer = along.distances;
    for (size_t k = 0; k < factors.size(); ++k) {
      distance = distance.add(coordinate_of(space, k).as_aff().scale(to_val(factors[k])));
      same_outer = isl::manage(isl_set_fix_si(same_outer.release(), isl_dim_set, k, 0));
    }
    isl::val least = least_of(along.distances, distance);
    // Shifted into one iteration, a sink that comes first in the code would run first.
    if (along.against_text && !same_outer.is_empty())
      least = least.min(least_of(same_outer, distance).sub(1));
    const std::optional<long long> need = try_integer(least.neg());
    if (!need || *need > kLargestShift) return std::nullopt;
    needs.push_back(*need);
  }
  std::map<int, long long> shifts;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t k = 0; k < dependences.size(); ++k) {
      const long long least = shifts[dependences[k].source] + needs[k];
      if (least <= shifts[dependences[k].sink]) continue;
      if (least > kLargestShift) return std::nullopt;
      shifts[dependences[k].sink] = least;
      changed = true;
    }
  }
  return shifts;
}

std::vector<BandDistances> distances_in_band(Draft& draft, int top, int loop) {
  const Place place = draft.locate(top);
  const Order order(draft.scop(), draft.root());
  LoopPath band;
  for (const Node* node : chain_between(place, draft.locate(loop))) band.push_back(&loop_of(*node));
  const size_t depth = place.loops_above().size() + band.size() - 1;
  const isl::set valid = draft.scop().valid();
  std::vector<BandDistances> dependences;
  for (const auto& [dependence, pairs] : open_dependences(draft, order, place)) {
    if (order.shared_depth(pairs) <= depth || order.loop_at(pairs, depth).id != loop) continue;
    const isl::map between = pairs.relation.apply_domain(to_points(band, *order.leaf(pairs.first).leaf))
                                 .apply_range(to_points(band, *order.leaf(pairs.second).leaf));
    dependences.push_back({dependence->source, dependence->sink, pairs.first > pairs.second,
                           between.deltas().intersect_params(valid).project_out_all_params()});
  }
  return dependences;
}

bool make_permutable(Editor& editor, int top, const std::set<int>& loops) {
  std::vector<int> inner;
  for_each_loop(*editor.draft.locate(top).node, [&](const Loop& loop) {
    if (loop.id != top && loops.contains(loop.id)) inner.push_back(loop.id);
  });
  return std::ranges::all_of(inner, [&](int loop) { return skew_and_shift(editor, top, loop); });
}

void fuse_siblings(Editor& editor, int top) {
  int attempts = 0;
  fuse_below(editor, top, attempts);
}

}  // namespace polyplay::transform
