// Summaries of helpers: what a function of the same file touches and returns, in terms of its parameters.
//
// The helper is executed symbolically, as a region is. Each of its loops then counts with a kSweep atom, and
// each access gets the condition under which it runs as its guard:
//
//     void scale(double *row, int m) {
//       for (int j = 0; j < m; j++) row[j] *= 2;       reads and writes  row + 8·s  where  0 <= s < m
//     }
//
// A call puts its arguments in place of the parameters. Once isl has projected the sweeps out, `scale(A[i],
// m)` has the exact relation { [i] -> A[i, j] : 0 <= j < m }. These are the array regions of Triolet, Irigoin
// and Feautrier, "Direct parallelization of call statements" (1986). The call itself stays as it is written.
#pragma once

#include "model/symbolic/trace.h"

namespace polyplay::model {

struct Summary {
  Summary(const Function& helper, bool has_invariant_loads)
      : function(helper), terms(varying, has_invariant_loads) {}

  struct Use {
    MemoryUse memory;
    size_t stops_before = 0;  ///< It may run after this many of `stops`.
    bool follows_store = false;
    bool is_of_copy = false;  ///< It reads a structure that was passed by value.
  };

  const Function& function;
  std::set<AtomId> varying;
  Terms terms;

  std::vector<Use> uses;    ///< Without those of its own variables.
  std::vector<Term> stops;  ///< The conditions under which it ends the program, as a failed `assert` does.
  Term result = kNone;      ///< For an integer or a pointer.
  bool writes = false;
  Variables copies;                   ///< Structures that it takes by value and only reads.
  Variables unchanged;                ///< The parameters that keep their arguments' values.
  Variables globals;                  ///< Those that it names, and so the caller must be able to name.
  std::vector<const Function*> read;  ///< Itself, and the helpers below it.
};

class Summaries {
 public:
  /// The summary that can stand for this call in this scope, or null.
  const Summary* of_call(const Scope& scope, const Expr& call);
  /// The same without the guess that memory at a fixed address keeps its value all through the call.
  const Summary* with_varying_loads(const Scope& scope, const Summary& summary);

 private:
  const Summary* of(const Scope& scope, const Function& helper, bool has_invariant_loads);

  /// Null for a helper that has none, and for one that is being summarised, which ends a recursion.
  std::map<std::pair<const Function*, bool>, std::unique_ptr<Summary>> known_;
  std::map<std::pair<const Function*, const Summary*>, bool> fits_;  ///< By caller.
  int depth_ = 0;
};

/// Asks to do without the summaries that could free no loop, or that would only make its analysis slow: those
/// of loops that no loop calls, those beside a call that may do anything, and all if they have too many
/// loops.
Refinements find_needless_summaries(const Trace& trace);

/// Whether the program defines `first` ahead of `second`.
inline bool is_defined_before(const Function& first, const Function& second) { return &first < &second; }

/// From its first parameter to its closing brace.
SourceRange text_of(const Function& function);

}  // namespace polyplay::model
