// A Scop as text, for `--print-after`.
#pragma once

#include "model/scop.h"

namespace polyplay {

/// Parameters, contexts, arrays, statements and the original schedule, with sets in isl notation.
std::string dump(const Scop& scop);

}  // namespace polyplay
