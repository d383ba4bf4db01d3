// How much one run of a loop does, for the choice between threads and none.
//
// The estimate counts statement instances, by the box around each statement's domain. For the loop j of
//
//     for (i = 0; i < n; i++) for (j = 0; j < m; j++) for (k = 0; k < 3; k++) S;
//
// it is 3·m. A triangle counts as its square, which is near enough.
#pragma once

#include <optional>
#include <vector>

#include "model/scop.h"

namespace polyplay {

/// A constant times some functions of the parameters.
struct WorkTerm {
  double constant = 1;
  std::vector<isl::pw_aff> factors;
};

/// The terms of a sum. `around` are the loops around `node`. Absent where the model
/// cannot tell: for a statement that may run long, and inside a wavefront or run-time tiles.
std::optional<std::vector<WorkTerm>> estimate_work(const Scop& scop, const Node& node,
                                                   const std::vector<const Loop*>& around);

/// The greatest sum of the terms, for the parameter values that the model holds for; or `enough`, if it is
/// more.
double most_work(const Scop& scop, const std::vector<WorkTerm>& terms, double enough);

}  // namespace polyplay
