// Puts the new code under the test that makes it right, with the original as the alternative:
//
//     pointers to the buffers
//     #if the macros that chose the text have their values
//       the parameters
//       the scans of index arrays, and the test that rows are apart
//       if (conditions && each buffer could be allocated) { new code } else
//     #endif
//       { original code }
//     the buffers are freed
//
// For bare code it only declares the parameters, and takes the conditions as known.
#pragma once

#include "codegen/guard/conditions.h"
#include "codegen/guard/inspection.h"

namespace polyplay::codegen {

/// What the guard finds out beyond its conditions: from the region's data, and whether the new code pays.
struct Inspections {
  Inspection indices;
  Inspection rows;
  std::optional<Value> pays;
};

void add_guard(const Frame& frame, const Conditions& conditions, const Inspections& inspections,
               const Limit& limit, Nest& nest);

}  // namespace polyplay::codegen
