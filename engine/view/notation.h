// Sets and maps as mathematics: read from a learner's text, taken apart into constraints, and compared.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/points.h"
#include "view/constraints.h"

namespace polyplay {

/// One conjunction of constraints.
struct Polyhedron {
  std::vector<std::string> columns;  ///< Dimensions, integer divisions, parameters.
  std::vector<Constraint> rows;
  std::vector<std::string> inequalities;  ///< The rows as `0 ≤ i < n`, then which variables are divisions.
};

/// The part of a set or map that lies in one space.
struct Described {
  std::string tuple;  ///< `S0[i, j]`, or `S0[i] -> S1[i']`.
  std::vector<Polyhedron> parts;
  std::string formula;  ///< `S[i, j] -> A[i - 1, j]`, for a map that is a function in one piece.
};

/// Each function reads isl notation, and throws Error for anything else.
std::vector<Described> describe(const std::string& set_or_map);

struct Counterexample {
  ParameterValues parameters;
  std::string point;
  bool in_attempt = false;  ///< Else it is only in the expected one.
};

/// Absent if the two are equal for all parameter values in `context`, which may be empty text. The attempt
/// may leave out tuple names and the list of parameters. An Error has a range, in file 0, if it is the
/// attempt's.
std::optional<Counterexample> compare(const std::string& attempt, const std::string& expected,
                                      const std::string& context);

}  // namespace polyplay
