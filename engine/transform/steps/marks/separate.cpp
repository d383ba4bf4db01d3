// `separate`: asks isl for pieces of a loop that each run a fixed set of statements.
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_separate(const Call& call) { request_option(call, LoopOption::kSeparate); }

void offer_separate(OfferSite& site) {
  if (leaves_under(*site.place.node).size() > 1) site.offer({site.self});
}

}  // namespace

const StepKind kSeparate{
    .verb = "separate",
    .summary = "Split a loop to remove its guards",
    .example = "separate i",
    .finishes = true,
    .operands = {Argument::kLoop, 1, kWholeNest},
    .options = {kWhereOption},
    .apply = apply_separate,
    .offer = offer_separate,
};

}  // namespace polyplay::transform::steps
