// Which array elements a loop of straight code can keep in variables, and for how long (Callahan, Carr and
// Kennedy, "Improving register allocation for subscripted variables", 1990).
//
// An element qualifies only if, in every iteration, it differs from all else that the body touches in its
// array, unless both are only read.
#pragma once

#include <vector>

#include "codegen/analysis/elements.h"

namespace polyplay::codegen {

struct Register {
  enum Life {
    kLoop,       ///< The same element all through the loop.
    kIteration,  ///< One that several statements of an iteration touch.
    kCarried,    ///< One that the iteration before held in register `from`.
  };
  struct Use {
    Code* instance = nullptr;
    const Element* element = nullptr;
  };

  Life life = kIteration;
  std::vector<Use> uses;  ///< In the order of the code.
  bool writes = false;
  size_t from = 0;

  bool needs_value() const { return uses[0].element->reads; }
};

/// A carried register comes before the one that it takes its value from. With `independent`, no iteration
/// leaves a value in a register for another.
std::vector<Register> plan_registers(const Frame& frame, Code& loop, Elements& elements, bool independent);

}  // namespace polyplay::codegen
