// Gives each iteration of a loop that runs on threads or in lanes its own copy of a private variable, where a
// declaration in the loop or a `private` clause cannot: for a large scratch array or one behind a pointer,
// and for a variable whose value enters or leaves the loop.
//
//     #pragma omp parallel for
//     for (i = 0; i < n; i++) {
//       double x_private = A[i];          A buffer with no copy in, and a copy out where i = n - 1.
//       B[i] = x_private;
//       if (i == n - 1) x = x_private;
//     }
#pragma once

#include "dependence/legality.h"

namespace polyplay {

bool needs_private_buffer(const Scop& scop, const PrivateVariable& variable);

/// Whether the statement's accesses to the variable can go to such a buffer.
bool can_have_private_buffer(const Scop& scop, const PrivateVariable& variable, int statement);

/// A buffer for each iteration of `loop`, with a copy of a scratch array for each value of `slot`, which maps
/// the instances that use it. It is for the iterations that `jam` or explicit vectors run together.
Buffer copies_side_by_side(const Scop& scop, const Node& root, const PrivateVariable& variable, int loop,
                           const isl::union_map& slot);

/// Adds the buffers for the marked loops of a legal schedule that `runs_at_once` accepts. Their arrays are
/// then no longer among those loops' LoopFacts::privates.
Schedule with_private_buffers(const Scop& scop, const Dependences& dependences, Schedule schedule,
                              const std::function<bool(const Loop&)>& runs_at_once);

}  // namespace polyplay
