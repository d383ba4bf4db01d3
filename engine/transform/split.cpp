// Index-set splitting: `cut` and `peel` turn one loop into several that run its iterations in the same order.
#include "support/numbers.h"
#include "transform/names.h"
#include "transform/steps.h"
#include "transform/values.h"

namespace polyplay::transform::steps {
namespace {

/// The instances of a leaf that run before some moment of the loop.
using Boundary = std::function<isl::set(const Leaf&)>;

/// Replaces the loop by the pieces between its boundaries. Piece `main` keeps the loops' ids, and with
/// `others_aside` their bare names too. A piece that never runs is left out.
void split(const Call& call, const Place& place, const std::vector<Boundary>& boundaries, size_t main,
           bool others_aside) {
  Draft& draft = call.draft;
  const std::vector<std::string> names = call.new_names(boundaries.size() + 1);
  std::vector<Node> pieces;
  for (size_t k = 0; k <= boundaries.size(); ++k) {
    std::optional<Node> piece = restricted(*place.node, [&](const Leaf& leaf) {
      isl::set instances =
          k < boundaries.size() ? leaf.instances.intersect(boundaries[k](leaf)) : leaf.instances;
      for (size_t earlier = 0; earlier < k; ++earlier)
        instances = instances.subtract(boundaries[earlier](leaf));
      return instances.coalesce();
    });
    if (!piece) continue;
    if (k != main) draft.renumber(*piece);
    if (k != main && others_aside)
      for_each_loop(*piece, [&](Loop& loop) { draft.notes.at(loop.id).aside = true; });
    if (!names.empty()) rename(*piece, names[k]);
    pieces.push_back(std::move(*piece));
  }
  if (!pieces.empty()) replace_child(place.parent(), place.position(), std::move(pieces));
}

}  // namespace

void cut(const Call& call) {
  const int id = call.loops()[0];
  call.need_affine(id);
  const Step::Word& at = call.required("at");
  const Place place = call.draft.locate(id);
  const bool ascending = call.draft.notes.at(id).sign > 0;
  const Boundary boundary = [&](const Leaf& leaf) {
    const isl::pw_aff point = read_number(at, leaf.instances.space(), call.terms(leaf, place.loops_above()));
    const isl::pw_aff value = formula_of(place.loop(), leaf);
    return ascending ? value.lt_set(point) : value.neg().ge_set(point);
  };
  split(call, place, {boundary}, 0, false);
}

void peel(const Call& call) {
  const int id = call.loops()[0];
  call.need_affine(id);
  const Step::Word* first = call.option("first");
  const Step::Word* last = call.option("last");
  if (first == nullptr && last == nullptr)
    call.malformed("`peel` needs `first=` or `last=`.", call.step.range);
  const Place place = call.draft.locate(id);
  call.need_affine_bounds(id);
  const LoopPath around = affine_part(place.loops_above());
  const std::optional<Span> span = span_of(around, place.loop(), leaves_under(*place.node));
  if (!span) call.fail("unbounded-loop", call.spell(id) + " has no first or no last iteration to peel.");

  const auto before = [&](const isl::pw_aff& bound, long long iterations) -> Boundary {
    const isl::pw_aff moment = bound.add_constant(to_val(iterations).mul(to_val(span->stride)));
    return [&, moment](const Leaf& leaf) {
      return formula_of(place.loop(), leaf).lt_set(on_instances(moment, around, leaf));
    };
  };
  std::vector<Boundary> boundaries;
  const std::string what = "The number of iterations to peel";
  if (first != nullptr) boundaries.push_back(before(span->first, call.positive(*first, what)));
  if (last != nullptr) boundaries.push_back(before(span->last, 1 - call.positive(*last, what)));
  split(call, place, boundaries, first != nullptr ? 1 : 0, true);
}

}  // namespace polyplay::transform::steps
