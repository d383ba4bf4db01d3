// Which operations the C text can express, and why it cannot express the others.
#pragma once

#include "program/mlir.h"
#include "support/diagnostic.h"

namespace polyplay::mlir {

/// Whether C can say what the operation itself does. Its bodies may still hold some for which it cannot.
bool is_understood(const Operation& operation);

/// For a function or a call: whether it takes only numbers, and gives at most one.
bool has_plain_signature(const Operation& operation);

/// Whether it allocates a small memref inside a loop, which is only loaded, stored and freed. C declares an
/// array for that, and the loop can be modelled.
bool is_scratch_allocation(const Operation& operation);
bool frees_scratch(const Operation& operation);

/// Why no region can hold the operation. For tensors and `linalg`, a note names the pass that lowers them.
Diagnostic why_kept(const Operation& operation, std::string_view file);

/// Whether loops are lost with an operation that is kept: it has some inside, or stands for some.
bool hides_loops(const Operation& operation, std::string_view file);

}  // namespace polyplay::mlir
