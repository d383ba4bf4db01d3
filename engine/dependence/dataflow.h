// Value-based dependences, found one array at a time and only when something asks for them.
//
// Judging an order needs only memory-based dependences. Dataflow analysis takes cubic time in the statements
// that share an array, where those take quadratic time.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "dependence/uses.h"
#include "dependence/valid_parameters.h"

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

/// What dataflow analysis has found of the values in one array. Accesses are instance -> element.
struct ArrayValues {
  isl::union_map live_in;     ///< The reads that may get a value from before the region.
  isl::union_map flows;       ///< Write -> [read that may get its value -> element].
  isl::union_map overwrites;  ///< Write -> [write that may be the next -> element].
  isl::union_map writes;
  isl::union_map certain_writes;
  /// Those of one thread with one copy of the array, for any parameter values.
  std::vector<Dependence> dependences;
};

/// Removes the parts of the relation that no `valid` parameter values have. False if nothing is left.
bool keep_valid_parts(Dependence& dependence, const ValidParameters& valid);

/// The value-based dependences of a region, as a range in the order of `sort_dependences`. Copies share what
/// has been found. Any method may run the analysis, which is a stage with a budget of its own, and so throw
/// Error.
class Dataflow {
 public:
  Dataflow() = default;
  /// Keeps no reference to `scop`.
  Dataflow(const Scop& scop, const std::vector<std::vector<Use>>& uses);

  /// The arrays that the region writes.
  std::vector<int> arrays() const;
  bool is_written(int array) const;
  /// Requires that the array is written.
  const ArrayValues& values(int array) const;

  /// Whether finding them takes so little work that a mere heuristic may ask. The same on every machine.
  bool is_quick(int array) const;
  /// Those on one array.
  std::vector<Dependence> on(int array) const;
  /// Makes these the ones on an array, of which private variables leave out some.
  void narrow(int array, std::vector<Dependence> remaining);
  /// Those with both ends among the statements.
  Dataflow within(const std::set<int>& statements) const;

  const std::vector<Dependence>& all() const;
  auto begin() const { return all().begin(); }
  auto end() const { return all().end(); }

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;
  std::optional<std::set<int>> statements_;
  mutable std::optional<std::vector<Dependence>> all_;
};

/// By kind, source, sink and array.
void sort_dependences(std::vector<Dependence>& dependences);

}  // namespace polyplay
