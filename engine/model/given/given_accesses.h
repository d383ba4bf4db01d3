// The accesses of the scop form: what each "do" touches, and whatever more its lists name.
#pragma once

#include <vector>

#include "model/model.h"

namespace polyplay::given {

/// What the JSON says of one statement besides its sets.
struct Action {
  const Expr* expr = nullptr;  ///< Null without a "do".
  bool lists_reads = false;
  bool lists_writes = false;  ///< In "writes" or in "mayWrites".
};

/// The function's parameter, global or local of this name, or null.
const Variable* declared_variable(const Program& program, const Scop& scop, const std::string& name);

/// The model's one region has the listed accesses. This adds those of each action, declares the arrays, and
/// tests those that a caller could pass overlapping. Throws Error for a list that omits an access.
void derive_accesses(const Program& program, const std::vector<Action>& actions, const ModelOptions& options,
                     Model& model);

}  // namespace polyplay::given
