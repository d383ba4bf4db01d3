// Program in, models out.
#pragma once

#include <string>
#include <vector>

#include "model/scop.h"

namespace polyplay {

struct ModelOptions {
  std::vector<std::string> assume;  ///< Conditions on parameters in C syntax, which the user vouches for.
  bool assume_no_alias = false;
  bool record_construction = false;

  bool operator==(const ModelOptions&) const = default;
};

struct Model {
  std::vector<Scop> regions;  ///< In the order of the text. They point into the Program.
  /// What was boxed or approximated and why, and what stopped each region from growing.
  std::vector<Diagnostic> warnings;
};

/// Models each site, or failing that its largest parts that hold a loop. Throws Error, pointing at the
/// subexpression at fault, if that leaves no loop to transform.
Model build_model(const Program& program, const ModelOptions& options);

}  // namespace polyplay
