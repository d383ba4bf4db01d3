// Dependences: pairs of instances that touch one element, at least one of them writing.
//
// A *memory-based* dependence joins every such pair, and is what a new order must keep. A *value-based*
// one leaves out pairs with a certain write of that element between them (Feautrier, "Dataflow analysis
// of array and scalar references", 1991), and is what people draw.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dependence/dataflow.h"
#include "dependence/order.h"
#include "model/scop.h"

namespace polyplay {

/// A variable of which no iteration of some loop reads what another wrote. Dependences between its iterations
/// are left out, so a new order must in exchange keep each iteration's uses from interleaving with another's.
struct PrivateVariable {
  int array = 0;
  int loop = 0;                 ///< The innermost such loop's id in the original schedule.
  isl::union_map to_iteration;  ///< Each instance under that loop that uses it -> its iterators down to it.
  /// Instance -> element: the reads of a value from before the loop, and the writes of one that is needed
  /// after it. Both are empty for a plain temporary.
  isl::union_map entering;
  isl::union_map leaving;
};

struct Dependences {
  Dataflow value_based;
  std::vector<Dependence> memory_based;
  std::vector<PrivateVariable> privates;
  /// From other iterations' writes of a private variable to a write whose value leaves the loop. These keep
  /// their order where they share storage, but do not stand in the way of threads, which have copies.
  std::vector<Dependence> to_leaving;
};

Dependences find_dependences(const Scop& scop);

/// Instance -> element: the reads that may get a value from before the region.
isl::union_map live_in_reads(const Scop& scop, const Dependences& dependences, int array);
/// Instance -> element: the writes whose value code after the region may read.
isl::union_map live_out_writes(const Scop& scop, const Dependences& dependences, int array);

const char* name_of(Dependence::Kind kind);

/// What a dependence does along one loop: sink minus source, in the loop's direction of travel.
struct Distance {
  std::optional<long long> constant;
  std::string direction;  ///< One of < <= = >= > *, where < means that the source comes first.
};

/// One entry for each loop around both ends, outermost first.
std::vector<Distance> distances(const Order& order, const Dependence& dependence);

}  // namespace polyplay
