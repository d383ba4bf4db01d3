// `vectorize`: marks a loop to run on the lanes of vectors.
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_vectorize(const Call& call) { mark_loops_as(call, &Loop::vectorize); }

void offer_vectorize(OfferSite& site) {
  if (!site.place.loop().vectorize && !site.inner) site.offer({site.self});
}

}  // namespace

const StepKind kVectorize{
    .verb = "vectorize",
    .summary = "Mark a loop for SIMD",
    .example = "vectorize j",
    .other_names = {"simd"},
    .operands = {Argument::kLoop, 1, kWholeNest},
    .options = {kReduceOption},
    .apply = apply_vectorize,
    .repair = repair_mark,
    .offer = offer_vectorize,
    .claims_independence = true,
};

}  // namespace polyplay::transform::steps
