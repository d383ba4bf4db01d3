// `vectorize`: marks a loop to run on the lanes of vectors.
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/repair/remedies.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_vectorize(const Call& call) {
  mark_loops_as(call, &Loop::vectorize);
  const Step::Word* length = call.option("safelen");
  for (const int id : call.loops())
    call.draft.locate(id).loop().safe_length =
        length != nullptr ? call.positive(*length, "The safe length") : 0;
}

/// Fewer lanes come last, since the other remedies leave all of them.
void repair_vectorize(Remedies& remedies) {
  repair_mark(remedies);
  for (int lanes = remedies.before.subject->target->vector_bytes / static_cast<int>(sizeof(float)); lanes > 1;
       lanes /= 2)
    remedies.add(taking(with_option(remedies.step, "safelen", std::to_string(lanes))));
}

void offer_vectorize(OfferSite& site) {
  if (!site.place.loop().vectorize && !site.inner) site.offer({site.self});
}

}  // namespace

const StepKind kVectorize{
    .verb = "vectorize",
    .summary = "Mark a loop for SIMD",
    .example = "vectorize j",
    .finishes = true,
    .other_names = {"simd"},
    .operands = {Argument::kLoop, 1, kWholeNest},
    .options = {kReduceOption, {"safelen", Argument::kInteger, "the most iterations that may run at once"}},
    .apply = apply_vectorize,
    .repair = repair_vectorize,
    .offer = offer_vectorize,
    .claims_independence = true,
};

}  // namespace polyplay::transform::steps
