// Carries the author's `omp parallel for`, `omp for` and `omp simd` over to a new schedule.
//
// The statements of a parallel loop stay parallel: under a loop that a step marked, or else under the
// outermost one that can run them at once. The author's directive is no proof of that, since its loop may
// have changed, so each mark is checked like a step's. `simd` stays on its own loop if it is still legal
// there.
#pragma once

#include <vector>

#include "dependence/dependences.h"

namespace polyplay {

/// Marks the loops. Returns the author's loops for which none could be found.
std::vector<const AuthorLoop*> carry_over_directives(const Scop& scop, const Dependences& dependences,
                                                     Schedule& schedule);

/// The same, without those whose text stays as it is because no step touched it.
std::vector<const AuthorLoop*> lost_directives(const Scop& scop, const Dependences& dependences,
                                               const Schedule& schedule);

/// Whether the model shows the author's loop to be parallel as it is written.
bool is_shown_parallel(const Scop& scop, const Dependences& dependences, const AuthorLoop& author);

}  // namespace polyplay
