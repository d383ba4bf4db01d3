// Which steps can be written into a JSCoP file, which gives each instance a time and says nothing else.
#pragma once

#include "transform/call.h"
#include "transform/steps/step.h"

namespace polyplay::transform {

bool takes_only_schedules(const Subject& subject);

/// Throws Error, with the reason, if the subject takes only schedules and the step does more than give one.
void require_a_schedule(const Call& call, const StepKind& kind);

}  // namespace polyplay::transform
