// The author's OpenMP and OpenACC directives, as they bear on a region.
//
// The model describes one thread. A loop under `omp parallel for` has that same meaning unless some later
// code can tell its private copies from the originals, so a region may hold it only if none can. A loop
// under `omp for` must also be all of its region, and read nothing in which its threads differ (team.h). Each
// function here throws Error, with the code "left-as-it-is", where a directive rules a region out.
#pragma once

#include "model/domains/boxes.h"

namespace polyplay::model {

/// The pragmas of the statements that `first` lies in.
std::vector<const Pragma*> pragmas_around(const Function& function, const Construct& first);

/// Whether new code may read a variable that the region's own text may not name. Under `default(none)` that
/// would not compile, and a private copy need not have the original's value.
bool can_name(const Scope& scope, const Variable* variable);

/// Throws if the private copies of a directive in the run, or of the team that shares its loop, can be told
/// from the originals.
void check_private_copies(const Scope& scope, Run run);

/// Whether a directive in the run lists the variable as private.
bool is_declared_private(Run run, const Variable* variable);

/// The Scop with its author_loops, enclosing and thread_local_use. It needs its schedule and arrays.
Scop with_author_loops(const Trace& trace, const Boxes& boxes, Scop scop);

}  // namespace polyplay::model
