// Models one region, by running the passes in order until none asks for a refinement.
#pragma once

#include "model/scope.h"

namespace polyplay::model {

/// Appends what was boxed or approximated to `warnings`. Throws Error if the region cannot be modelled.
Scop model_region(const Scope& scope, std::vector<Diagnostic>& warnings);

}  // namespace polyplay::model
