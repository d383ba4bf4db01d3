// Bounds on the offsets of an object whose subscripts are not affine, for its overlap tests.
//
// Interval arithmetic on an offset's polynomial, with isl for the range of each affine part, gives two
// polynomials in the parameters, which the guard computes:
//
//     in[y * s * pitch + x], y < h, x < w     from 0 to (h - 1) * s * pitch + w - 1, for s, pitch >= 0
#pragma once

#include "model/accesses/inspection.h"
#include "model/accesses/memory.h"

namespace polyplay::model {

/// Elements [0, …, 0, x] that span all of the object's touches, with x past the row where it must be. Adds
/// the assumptions that this rests on. Absent if some offset has no bounds. With `scans`, a subscript that is
/// loaded from an index array lies between the least and the greatest value that the guard finds there.
std::optional<isl::set> hull_of(const Analyses& in, Translator& translator, const Object& object,
                                IndexScans* scans);

}  // namespace polyplay::model
