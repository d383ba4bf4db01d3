// `atomic`: asks isl to print each statement of a loop once.
#include "transform/call.h"
#include "transform/steps/loop_marks.h"
#include "transform/steps/table.h"

namespace polyplay::transform::steps {
namespace {

void apply_atomic(const Call& call) { request_option(call, LoopOption::kAtomic); }

}  // namespace

const StepKind kAtomic{
    .verb = "atomic",
    .summary = "Keep one loop, with guards inside",
    .example = "atomic i",
    .finishes = true,
    .operands = {Argument::kLoop, 1, kWholeNest},
    .options = {kWhereOption},
    .apply = apply_atomic,
};

}  // namespace polyplay::transform::steps
