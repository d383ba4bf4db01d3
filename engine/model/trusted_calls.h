// What the model takes on trust of the calls in a region, listed so that a user can check it.
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

std::vector<Trusted> trusted_calls(const Trace& trace);

}  // namespace polyplay::model
