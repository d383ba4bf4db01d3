// Dependences: pairs of instances that touch one element, at least one of them writing.
//
// A *memory-based* dependence joins every such pair, and is what a new order must keep. A *value-based*
// one leaves out pairs with a certain write of that element between them (Feautrier, "Dataflow analysis
// of array and scalar references", 1991), and is what people draw.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dependence/order.h"
#include "model/scop.h"

namespace polyplay {

struct Dependence {
  enum Kind { kFlow, kAnti, kOutput };

  Kind kind = kFlow;
  int array = 0;
  int source = 0;  ///< Indices in Scop::statements.
  int sink = 0;
  isl::map
      relation;  ///< Source instance -> sink instance, without parts that only invalid parameter values have.
};

/// A variable whose values never leave an iteration of some loops. Dependences between its iterations are
/// left out, so a new order must in exchange keep each iteration's uses from interleaving with another's.
struct PrivateVariable {
  int array = 0;
  int loop = 0;                 ///< The innermost such loop's id in the original schedule.
  isl::union_map to_iteration;  ///< Each instance under that loop that uses it -> its iterators down to it.
};

struct Dependences {
  std::vector<Dependence> value_based;
  std::vector<Dependence> memory_based;
  std::vector<PrivateVariable> privates;
};

Dependences find_dependences(const Scop& scop);

const char* name_of(Dependence::Kind kind);

/// What a dependence does along one loop: sink minus source, in the loop's direction of travel.
struct Distance {
  std::optional<long long> constant;
  std::string direction;  ///< One of < <= = >= > *, where < means that the source comes first.
};

/// One entry for each loop around both ends, outermost first.
std::vector<Distance> distances(const Order& order, const Dependence& dependence);

}  // namespace polyplay
