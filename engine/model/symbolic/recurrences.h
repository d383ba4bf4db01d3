// Closed forms for the variables that a loop changes.
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

class Recurrences {
 public:
  explicit Recurrences(Trace& trace) : flow_(trace.flow), terms_(trace.terms), trace_(trace) {}

  /// Call once the loop's body has been executed, inner loops first. `carried` are its kCarried atoms, with
  /// their entries in Trace::carries. Fills in the loop's Induction and the closed forms that exist.
  void solve(LoopId loop, std::vector<AtomId> carried);

 private:
  /// The variable goes up by `step` in each iteration, modulo the range of `wrap`'s type if that is set.
  struct Progression {
    Term step = kNone;
    const Atom* wrap = nullptr;
  };

  Progression progression(LoopId loop, AtomId variable, Resolver& resolver);
  Term change(Term next, AtomId variable);
  void choose_iterator(LoopId loop, const std::vector<AtomId>& carried, Resolver& resolver);
  Term closed_form(LoopId loop, AtomId variable, Resolver& resolver);
  Term periodic_form(LoopId loop, AtomId variable, Resolver& resolver);
  Term form_by_blocks(LoopId loop, AtomId variable, Resolver& resolver);
  Term iterations_done(LoopId loop);
  void find_exit_value(LoopId loop);
  std::vector<NodeId> exits(LoopId loop) const;

  const Flow& flow_;
  Terms& terms_;
  Trace& trace_;
  std::map<AtomId, Term> exit_values_;  ///< Of loops' dimensions, where a simple test shows them.
};

}  // namespace polyplay::model
