// `parallel`: marks a loop to run on threads.
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_parallel(const Call& call) {
  need_threads(call);
  mark_loops_as(call, &Loop::parallel);
  const Step::Word* work = call.option("work");
  for (const int id : call.loops())
    call.draft.locate(id).loop().least_work = work != nullptr ? call.positive(*work, "The least work") : 0;
}

void offer_parallel(OfferSite& site) {
  if (!site.place.loop().parallel) site.offer({site.self});
}

}  // namespace

const StepKind kParallel{
    .verb = "parallel",
    .summary = "Run a loop's iterations at once",
    .example = "parallel i",
    .finishes = true,
    .operands = {Argument::kLoop, 1, kWholeNest},
    .options = {kReduceOption,
                {"work", Argument::kInteger, "the fewest statement instances for which threads start"}},
    .apply = apply_parallel,
    .repair = repair_mark,
    .offer = offer_parallel,
    .claims_independence = true,
};

}  // namespace polyplay::transform::steps
