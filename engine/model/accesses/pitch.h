// A flat array with a constant pitch. `A[64 * i + j]` is affine as it stands, but with j < m its rows overlap
// for m > 64, and the dependences of those runs would forbid steps for all. So the model assumes, as it does
// for a declared or a run-time pitch, that the rows are apart. The accesses themselves stay flat and exact.
#pragma once

#include "model/accesses/shapes.h"

namespace polyplay::model {

/// For a written object whose touches have their relations.
void assume_rows_apart(const Analyses& in, Translator& translator, const Object& object, Shape& shape);

}  // namespace polyplay::model
