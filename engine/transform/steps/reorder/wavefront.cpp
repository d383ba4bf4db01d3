// `wavefront`: adds the other loops to the first, and marks the second parallel.
#include "transform/call.h"
#include "transform/offers.h"
#include "transform/repair/strategies.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/skewing.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_wavefront(const Call& call) {
  need_threads(call);
  const std::vector<int> ids = call.loops();
  for (size_t k = 1; k < ids.size(); ++k) add_multiple(call, ids[0], ids[k], 1);
  Loop& front = call.draft.locate(ids[0]).loop();
  front.parallel = front.vectorize = false;  // It now carries the other loops' dependences.
  Loop& marked = call.draft.locate(ids[1]).loop();
  marked.parallel = true;
  marked.marked_by = call.draft.steps_done;
}

void repair_wavefront(Remedies& remedies) {
  prepare_band(remedies);
  distribute_or_reverse_afterwards(remedies);
  mend_afterwards(remedies);
}

void offer_wavefront(OfferSite& site) {
  if (site.inner) site.offer({site.self, *site.inner});
}

}  // namespace

const StepKind kWavefront{
    .verb = "wavefront",
    .summary = "Sweep diagonals, each in parallel",
    .example = "wavefront ti tj",
    .operands = {Argument::kLoop, 2, kWholeNest},
    .apply = apply_wavefront,
    .repair = repair_wavefront,
    .offer = offer_wavefront,
};

}  // namespace polyplay::transform::steps
