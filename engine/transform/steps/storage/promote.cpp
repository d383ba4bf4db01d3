// `promote`: marks innermost loops for scalar replacement, which the code generator does.
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_promote(const Call& call) {
  for (const int id : call.loops()) {
    Node& top = *call.draft.locate(id).node;
    for_each_loop(top, [&](Loop& loop) { loop.promote |= is_innermost(call.draft, loop.id); });
  }
}

void offer_promote(OfferSite& site) {
  if (!site.place.loop().promote && !site.inner) site.offer({site.self});
}

}  // namespace

const StepKind kPromote{
    .verb = "promote",
    .summary = "Keep reused array elements in variables",
    .example = "promote j",
    .finishes = true,
    .operands = {Argument::kLoop, 1, kWholeNest},
    .apply = apply_promote,
    .offer = offer_promote,
};

}  // namespace polyplay::transform::steps
