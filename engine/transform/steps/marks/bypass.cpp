// `bypass`: leaves small inputs to the original code, which has no buffers to fill and no bounds to compute.
#include "model/work.h"
#include "transform/call.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_bypass(const Call& call) {
  const Step::Word& word = call.required("work");
  const long long work = call.integer(word, "The least work");
  if (work < 0) call.malformed("The least work must not be negative.", word.range);
  call.draft.schedule.least_work = work;
  // It also leaves builds without wide registers to the original code.
  bool has_vectors = false;
  for_each_loop(call.draft.root(), [&](const Loop& loop) { has_vectors |= loop.lanes > 0; });
  if (work > 0 && !has_vectors && !estimate_work(call.draft.scop(), call.draft.scop().original.root, {}))
    call.warn("work-unknown",
              "`bypass` does nothing, since a statement holds a loop or a call of unknown length.");
}

}  // namespace

const StepKind kBypass{
    .verb = "bypass",
    .summary = "Run the original code for small inputs",
    .example = "bypass work=30000",
    .finishes = true,
    .options = {{"work", Argument::kInteger, "the fewest statement instances for which the new loops run",
                 Option::kRequired}},
    .apply = apply_bypass,
};

}  // namespace polyplay::transform::steps
