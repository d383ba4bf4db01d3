// Scalar replacement: which array elements a loop of straight code keeps in variables (Callahan, Carr and
// Kennedy, "Improving register allocation for subscripted variables", 1990).
//
// A C compiler cannot do this, because it does not know what the guard has tested: that the arrays are apart.
//
//     for (j = 0; j < i; j++)                  double x_0 = x[i];
//       x[i] -= L[i][j] * x[j];         ->     for (j = 0; j < i; j++)
//                                                x_0 -= L[i][j] * x[j];
//                                              x[i] = x_0;
//
// An element qualifies only if, in every iteration, it differs from all else that the body touches in its
// array, unless both are only read.
#pragma once

#include <functional>
#include <vector>

#include "codegen/ir/code.h"
#include "codegen/passes/elements.h"

namespace polyplay::codegen {

struct Register {
  enum Life {
    kLoop,       ///< The same element all through the loop.
    kIteration,  ///< One that several statements of an iteration touch.
    kCarried,    ///< One that the iteration before held in register `from`.
  };
  struct Use {
    const Code* instance = nullptr;
    const Element* element = nullptr;
  };

  Life life = kIteration;
  std::vector<Use> uses;  ///< In the order of the code.
  bool writes = false;
  size_t from = 0;

  bool needs_value() const { return uses[0].element->reads; }
};

using ElementsOf = std::function<const std::vector<Element>&(int statement)>;

/// A carried register comes before the one that it takes its value from. With `independent`, no iteration
/// leaves a value in a register for another.
std::vector<Register> plan_registers(const Frame& frame, const Code& loop, const ElementsOf& elements_of,
                                     bool independent);

}  // namespace polyplay::codegen
