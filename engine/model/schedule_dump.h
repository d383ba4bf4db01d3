// A schedule as text, for people who work on the engine.
//
//     expanded buffer for x
//       write { S0[i] -> [(i)] }
//       read { S1[i] -> [(i)] }
//     for i [parallel]
//       { S0[i] -> [(i)] }
//     for i
//       { S1[i] -> [(i)] }
#pragma once

#include <string>

#include "model/scop.h"

namespace polyplay {

/// One line for each loop, leaf, buffer, access in a buffer, and copy statement. A leaf maps its instances to
/// the values of the loops around it.
std::string dump(const Scop& scop, const Schedule& schedule);

}  // namespace polyplay
