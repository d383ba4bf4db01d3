// The variables of the threads that run an `omp parallel` block, as they bear on an `omp for` loop in it.
//
// Each thread evaluates the guard and the bounds of new code for itself, and new code gives it other
// iterations than the original did. So what the loop reads must have the same value in every thread.
#pragma once

#include "model/scope.h"

namespace polyplay::model {

class Team {
 public:
  /// `path` are the statements from the one round `loop` out to the one under `pragma`, which makes the team.
  Team(const Function& function, const FunctionFacts& facts, const Construct& loop,
       std::vector<const Construct*> path, const Pragma& pragma);

  /// Whether each thread has its own.
  bool is_private(const Variable* variable) const;

  /// Whether a private variable has the same value in all threads whenever they meet the loop. That is so if
  /// only statements on their common way there assign it, from values of the same kind.
  bool is_uniform(const Variable* variable) const;

 private:
  bool is_uniform(const Variable* variable, Variables& assumed) const;
  bool is_uniform(const Expr& value, Variables& assumed) const;
  bool is_on_common_way(SourceRange text) const;
  bool may_skip_statements(const Construct& construct, bool in_other_loop) const;

  const Function& function_;
  const FunctionFacts& facts_;
  const Construct& loop_;
  std::vector<const Construct*> path_;
  const Pragma& pragma_;
  std::vector<const Expr*> assignments_;  ///< All those to a variable in the block.
};

}  // namespace polyplay::model
