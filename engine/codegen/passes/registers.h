// Scalar replacement: in the loops that `promote` marks, keeps array elements in variables.
//
//     for (j = 0; j < i; j++)                  double x_0 = x[i];
//       x[i] -= L[i][j] * x[j];         ->     for (j = 0; j < i; j++)
//                                                x_0 -= L[i][j] * x[j];
//                                              x[i] = x_0;
//
// A C compiler cannot do this, because it does not know what the guard has tested: that the arrays are apart.
#pragma once

#include "codegen/analysis/elements.h"

namespace polyplay::codegen {

void keep_in_registers(const Frame& frame, Elements& elements, Nest& nest);

}  // namespace polyplay::codegen
