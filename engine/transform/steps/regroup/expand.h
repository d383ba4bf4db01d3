// Scalar expansion, for the steps that need it besides `expand`.
#pragma once

#include "model/schedule.h"

namespace polyplay::transform::steps {

/// Gives each cell of `expansion` a further index, or adds it to the schedule.
void add_expansion(Schedule& schedule, const Expansion& expansion);

}  // namespace polyplay::transform::steps
