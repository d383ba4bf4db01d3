// `shift`: adds a number of iterations to a loop's value.
#include "support/numbers.h"
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/repair/strategies.h"
#include "transform/steps/skewing.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_shift(const Call& call) {
  const int id = call.loops()[0];
  call.need_affine(id);
  const Step::Word& by = call.required("by");
  const isl::val step = to_val(call.draft.locate(id).loop().step);
  add_to(call, id, [&](const Leaf& leaf) {
    return read_number(by, leaf.instances.space(), call.terms(leaf, {})).scale(step);
  });
}

void repair_shift(Remedies& remedies) {
  try_small_amounts(remedies, "by");
  distribute_or_reverse_afterwards(remedies);
  mend_afterwards(remedies);
}

void offer_shift(OfferSite& site) {
  if (site.place.parent().children.size() > 1) site.offer({site.self}, {{"by", "1"}});
}

}  // namespace

const StepKind kShift{
    .verb = "shift",
    .summary = "Run a loop's statements some iterations later",
    .example = "shift S1.i by=1",
    .operands = {Argument::kLoop, 1, 1},
    .options = {{"by", Argument::kExpression, "how many iterations later", Option::kRequired}, kOnlyOption},
    .apply = apply_shift,
    .repair = repair_shift,
    .offer = offer_shift,
};

}  // namespace polyplay::transform::steps
