// Error paths inside helpers, such as the `assert` of an accessor. Like those of the region itself they are
// assumed not to run, and the parameter values that may reach one are invalid.
#pragma once

#include "model/domains/speculation.h"

namespace polyplay::model {

/// Asks to do without the summary of a call whose error path rests on data, so that no guard can rule it out.
OrRefinements<StopParameters> rule_out_helper_stops(const Analyses& in, Translator& translator);

}  // namespace polyplay::model
