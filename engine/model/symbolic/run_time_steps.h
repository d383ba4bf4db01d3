// Loops whose step is fixed but not a constant. Their dimension is a count c, so their test is not affine as
// it stands. For a positive step it is a bound on c, by a parameter that the guard computes:
//
//     for (i = first; i < n; i += step)      first + step·c < n      is      c < (n - first + step - 1) /
//     step
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

/// Rewrites the exit tests of such loops, and adds the premises that this rests on. Call it once all loops
/// have their closed forms, and before the trace is resolved.
void bound_run_time_steps(Trace& trace);

/// Where the refinements ask for it, makes the iterator's own value the dimension of such a loop, so that
/// loops inside it can start there. `iterator` is its kCarried atom, and `wrap` the wrap round its step, if
/// any. This needs one exit, at the loop's start, by a test that stays false once it has failed. Otherwise a
/// value that the loop steps over could end it.
void take_as_loop_over_blocks(Trace& trace, LoopId loop, AtomId iterator, const Atom* wrap);

}  // namespace polyplay::model
