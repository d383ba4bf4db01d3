// `peel`: splits off a loop's first or last iterations.
#include "support/numbers.h"
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/steps/splitting.h"
#include "transform/steps/table.h"
#include "transform/values.h"

namespace polyplay::transform::steps {
namespace {

void apply_peel(const Call& call) {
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

void offer_peel(OfferSite& site) { site.offer({site.self}, {{"first", "1"}}); }

}  // namespace

const StepKind kPeel{
    .verb = "peel",
    .summary = "Take the first or last iterations out",
    .example = "peel i first=1",
    .operands = {Argument::kLoop, 1, 1},
    .options = {{"first", Argument::kInteger, "how many at the start"},
                {"last", Argument::kInteger, "how many at the end"},
                {"as", Argument::kNewName, "names for the pieces", Option::kList}},
    .apply = apply_peel,
    .offer = offer_peel,
};

}  // namespace polyplay::transform::steps
