// Why a loop cannot run in parallel, in the source's own words.
#pragma once

#include <map>

#include "driver/pipeline.h"

namespace polyplay {

/// By loop id, for the loops after the steps that are not parallel. Each reason's first note, if it has one,
/// says what would remove it. Empty if finding them takes too much work.
std::map<int, Diagnostic> why_serial(Outcome& outcome, const Model& model);

}  // namespace polyplay
