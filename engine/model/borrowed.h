// A step may use an integer that is in scope but that the region does not use, as in `cut i at=k`. It is then
// a parameter of the schedule and not of the Scop.
#pragma once

#include <set>

#include "model/scop.h"

namespace polyplay {

/// The names of such integers, sorted.
std::set<std::string> borrowed_parameters(const Scop& scop, const Node& root);

}  // namespace polyplay
