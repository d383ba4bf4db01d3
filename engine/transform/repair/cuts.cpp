// Index-set splitting as a repair (Griebl, Feautrier and Lengauer, "Index set splitting", 2000).
//
// Where the broken dependences of a loop all cross a few of its iterations, no piece between those has any.
// In `A[i] = A[n - 1 - i]` they cross the middle, and in `A[i] = A[0]` they leave the first iteration. Each
// cut is just before the first iteration that depends on an earlier one of its piece.
#include <algorithm>

#include "support/extremes.h"
#include "support/numbers.h"
#include "transform/repair/strategies.h"
#include "transform/values.h"

namespace polyplay::transform {
namespace {

/// A recurrence would need a cut after each iteration, so the search has to end.
constexpr int kMostCuts = 3;
constexpr long long kMostPeeled = 8;

/// The first of the loop's values at which a broken dependence from an earlier iteration ends, as a function
/// of the points of the loops around it. Absent if there is none.
std::optional<isl::pw_aff> first_sink(Draft& draft, int loop, const std::vector<Violation>& violations) {
  const Place place = draft.locate(loop);
  LoopPath path = place.loops_above();
  const size_t depth = path.size();
  path.push_back(&place.loop());
  const Order order(draft.scop(), draft.root());
  isl::set sinks = points_of(path, {});
  for (const Violation& violation : violations) {
    const Dependence& broken = violation.dependence;
    for (Order::Pairs pairs : order.split(broken.source, broken.sink, broken.relation)) {
      if (order.shared_depth(pairs) <= depth || order.loop_at(pairs, depth).id != loop) continue;
      for (size_t outer = 0; outer < depth; ++outer) pairs = order.tied(pairs, outer);
      const Leaf& sink = *order.leaf(pairs.second).leaf;
      sinks = sinks.unite(order.forward(pairs, depth).range().apply(to_points(path, sink)));
    }
  }
  if (sinks.intersect_params(draft.scop().valid()).is_empty()) return std::nullopt;
  return isl::manage(isl_map_dim_min(last_by_others(sinks.coalesce()).release(), 0)).coalesce();
}

/// The function's value, if that is always the same small positive number.
std::optional<long long> as_few(const isl::pw_aff& count) {
  const isl::val most = greatest_of(count);
  if (!most.is_int() || !most.eq(least_of(count)) || most.lt(1) || most.gt(kMostPeeled)) return std::nullopt;
  return to_integer(most);
}

/// A function of the points of `around`, as `at=` takes it. Of several pieces this takes one that is no
/// constant, since those only cover short loops. The repair is judged in any case.
std::string as_formula(const Draft& draft, const isl::pw_aff& function, const LoopPath& around) {
  isl::aff chosen;
  function.foreach_piece([&](const isl::set&, const isl::multi_aff& piece) {
    if (chosen.is_null() || chosen.is_cst()) chosen = piece.at(0);
  });
  isl::multi_aff to_values = isl::multi_aff::identity_on_domain(chosen.space().domain());
  for (int k = 0; k < std::ssize(around); ++k)
    to_values = to_values.set_at(k, to_values.at(k).scale(draft.notes.at(around[k]->id).sign));
  isl_aff* named = chosen.pullback(to_values).floor().release();
  for (size_t k = 0; k < around.size(); ++k)
    named = isl_aff_set_dim_id(named, isl_dim_in, k, make_id(around[k]->name).release());
  const std::string text = to_text(isl::manage(named));  // [n] -> { [i] -> [(n - i)] }
  const size_t begin = text.rfind("[(") + 2;
  return text.substr(begin, text.rfind(")]") - begin);
}

/// Splits the loop just before the value `moment`. Absent if that leaves it whole.
std::optional<Editor::Halves> split_before(Editor& editor, int loop, const isl::pw_aff& moment) {
  Draft& draft = editor.draft;
  const Place place = draft.locate(loop);
  const LoopPath around = place.loops_above();
  if (const std::optional<Span> span = span_of(around, place.loop(), leaves_under(*place.node))) {
    const isl::val stride = to_val(span->stride);
    if (const std::optional<long long> count = as_few(moment.sub(span->first).scale_down(stride)))
      return editor.split(steps::kPeel, loop, {{"first", std::to_string(*count)}});
    if (const std::optional<long long> count =
            as_few(span->last.sub(moment).scale_down(stride).add_constant(1)))
      return editor.split(steps::kPeel, loop, {{"last", std::to_string(*count)}});
  }
  const bool ascending = draft.notes.at(loop).sign > 0;
  return editor.cut(loop, as_formula(draft, ascending ? moment : moment.neg().add_constant(1), around));
}

bool has_one_iteration(Draft& draft, int loop) {
  const Place place = draft.locate(loop);
  const std::optional<Span> span = span_of(place.loops_above(), place.loop(), leaves_under(*place.node));
  return span && greatest_of(span->last.sub(span->first)).lt(span->stride);
}

/// Takes the step on the piece's copies of its operands, which are of these families.
void take_on_piece(Editor& editor, const Step& step, int piece, const std::vector<int>& families) {
  std::vector<int> operands;
  for (const int family : families) {
    for_each_loop(*editor.draft.locate(piece).node, [&](const Loop& loop) {
      if (editor.draft.notes.at(loop.id).family == family) operands.push_back(loop.id);
    });
  }
  if (operands.size() != families.size()) return;
  Options options;
  for (const auto& [key, value] : step.options) options.emplace_back(key, value.text);
  editor.run(kind_of(step), operands, options);
}

}  // namespace

void take_on_cut_pieces(Remedies& remedies) {
  if (remedies.nest.empty()) return;
  const int top = remedies.nest[0];
  const Place place = remedies.before.locate(top);
  if (affine_part(place.loops_above()).size() != place.loops_above().size()) return;
  std::vector<int> families;
  for (const int loop : remedies.operands) {
    if (loop != top && !remedies.before.locate(loop).is_inside(place)) return;
    families.push_back(remedies.before.notes.at(loop).family);
  }
  remedies.add([top, families, step = remedies.step, violations = remedies.violations](Editor& editor) {
    std::vector<int> pieces{top};
    while (const std::optional<isl::pw_aff> moment = first_sink(editor.draft, pieces.back(), violations)) {
      if (std::ssize(pieces) > kMostCuts) return false;
      const std::optional<Editor::Halves> halves = split_before(editor, pieces.back(), *moment);
      if (!halves) return false;
      pieces.back() = halves->earlier;
      pieces.push_back(halves->later);
    }
    if (pieces.size() == 1) return false;
    std::erase_if(pieces, [&](int piece) { return has_one_iteration(editor.draft, piece); });
    const size_t cuts = editor.script.size();
    for (const int piece : pieces) take_on_piece(editor, step, piece, families);
    return editor.script.size() > cuts;
  });
}

}  // namespace polyplay::transform
