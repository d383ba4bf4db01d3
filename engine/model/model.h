// Program in, models out.
#pragma once

#include <cstdint>
#include <optional>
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

  /// Why some statements are no region.
  struct Stop {
    SourceRange range;  ///< Those statements.
    Error why;
    bool has_loop = false;
  };
  std::vector<Stop> stops;     ///< In the order in which they were met, so the largest first.
  std::optional<Error> limit;  ///< The first of them that only `passes_over_limits` let the search pass.
};

/// Where `find_regions` looks.
struct SearchScope {
  size_t first_function = 0;  ///< Those in [first, last) of Program::functions.
  size_t last_function = SIZE_MAX;
  /// A nest that is too large, or takes too many of isl's operations, is a stop like any other. Otherwise it
  /// ends the search.
  bool passes_over_limits = false;
};

/// Models each site, or failing that its largest parts that hold a loop. A nest with a script of its own
/// shares no region with other code.
Model find_regions(const Program& program, const ModelOptions& options, const SearchScope& scope);

/// Why the model has no region in `text`, or none at all if that is unknown. Points at the subexpression at
/// fault.
Error why_no_region(const Program& program, const Model& model, SourceRange text = {});

/// The regions of the whole program. Throws Error if there is no loop to transform.
Model build_model(const Program& program, const ModelOptions& options);

}  // namespace polyplay
