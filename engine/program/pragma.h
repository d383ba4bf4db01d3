// What an author's pragma says about the statement under it: an OpenMP or OpenACC directive with its clauses.
#pragma once

#include <string>
#include <vector>

#include "program/expr.h"

namespace polyplay {

struct Pragma {
  /// What new code may do inside the statement. Each is stricter than the one before.
  enum Inside {
    kAnything,
    kInTeam,        ///< Threads run it already, so a further team would only be in their way.
    kNoConstructs,  ///< OpenMP forbids a parallel loop there, as inside `simd`.
    kSealed,        ///< It must stay as it is: it runs on a device, or the pragma's meaning is not known.
  };

  /// One variable of a `reduction` clause.
  struct Reduction {
    std::string op;
    const Variable* variable = nullptr;
  };

  SourceRange range;
  Inside inside = kAnything;
  int loops = 0;               ///< How many nested loops it takes as its own.
  bool forks = false;          ///< A loop that makes its own team: `omp parallel for`.
  bool shares = false;         ///< A loop that the team around it shares: `omp for`.
  bool makes_team = false;     ///< By `parallel`, with a loop or without.
  bool skips_barrier = false;  ///< By `nowait`.
  bool simd = false;
  bool privatises_iterators = false;  ///< Of its own loops.
  bool privatises_all = false;        ///< Variables that no clause lists may be copies, as in a task.
  bool lists_names = false;           ///< By `default(…)`, the statement can read only what it lists.

  std::vector<const Variable*> privates;  ///< `private` and `firstprivate`.
  std::vector<const Variable*> copied;    ///< Those of them that start with the original's value.
  std::vector<const Variable*> reads;     ///< What the expressions in its clauses name.
  std::vector<Reduction> reductions;
  std::string team_clauses;  ///< Those that choose the threads and share out the work, each after a space.

  bool has_threads() const { return forks || shares; }
};

}  // namespace polyplay
