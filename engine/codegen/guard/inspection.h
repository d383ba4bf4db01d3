// The loops that read the region's data for the guard: the scans of index arrays, and the test that rows are
// apart. Each comes with its variables, and must run only where the model holds.
#pragma once

#include "codegen/guard/conditions.h"
#include "codegen/ir/code.h"

namespace polyplay::codegen {

struct Inspection {
  std::vector<Code> variables;
  std::vector<Code> code;  ///< Empty if there is nothing to inspect.
};

/// Declares and finds the parameters of Scop::index_scans.
Inspection scan_indices(const Frame& frame, int& next_symbol);

/// Notes the span of each row of Scop::row_sets, sorts them, and sets the first variable if they are apart.
/// It stays 0 if there is no memory for the list.
Inspection test_rows(Frame& frame, const Conditions& conditions, int& next_symbol);

}  // namespace polyplay::codegen
