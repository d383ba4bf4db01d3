// The invariants of a Scop, on which all later stages rely.
#pragma once

#include "model/scop.h"

namespace polyplay {

/// Throws std::logic_error, naming the invariant, if the model of a C region is malformed. It checks names,
/// indices and spaces, which costs isl no work and leaves the form of each set as it is.
void verify(const Scop& scop);

}  // namespace polyplay
