// The smallest concrete pair of iterations that shows a violation.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "dependence/legality.h"

namespace polyplay {

/// A statement instance or an array element.
struct NamedPoint {
  std::string name;
  std::vector<long long> coordinates;
};

struct Witness {
  std::vector<std::pair<std::string, long long>> parameters;
  NamedPoint source;
  NamedPoint sink;
  NamedPoint element;
  Violation violation;
  /// "S(2,0) reads A[1][1], but would now run before S(1,1) writes it."
  std::string sentence;
};

/// Takes the smallest parameter values that show any of the violations, then the earliest pair.
Witness find_witness(const Scop& scop, const std::vector<Violation>& violations);

}  // namespace polyplay
