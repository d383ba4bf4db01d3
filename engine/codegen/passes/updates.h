// What the text of a reduction statement allows: a variable in place of its target, or `omp atomic`.
//
//     for (j = 0; j < n; j++)              unsigned y_part = y[i];
//       y[i] += A[i][j];            ->     #pragma omp simd reduction(+:y_part)
//                                          for (j = 0; j < n; j++)
//                                            y_part += A[i][j];
//                                          y[i] = y_part;
//
// Signed sums and products are formed in an unsigned type, because a part of one may overflow although the
// original never does.
#pragma once

#include <string>
#include <vector>

#include "codegen/passes/elements.h"

namespace polyplay::codegen {

struct Update {
  const Expr* target = nullptr;
  /// Each place where the text names the target. Empty for a variable, and where a macro hides one.
  std::vector<TextSpan> spans;
  int computing_bits = 0;  ///< The width of the type that the statement computes in.
  /// The width of the unsigned type that parts must be formed in, or 0 if the target's own type will do.
  int unsigned_bits = 0;
  bool has_atomic_form = false;  ///< `omp atomic` takes it as it stands, in any order.

  const Variable* variable() const { return target->kind == Expr::kVariable ? target->variable : nullptr; }
  bool takes_accumulator() const { return variable() != nullptr || !spans.empty(); }
};

/// The statement must be a reduction.
Update update_of(const Frame& frame, const Statement& statement);

/// A variable that updates go to in place of their target.
struct Accumulator {
  std::string name;
  std::string type;
  std::string target;  ///< As C that is valid outside the statement.
  int unsigned_bits = 0;
};

/// The type of an accumulator for `target`, which is the text of the update's target.
std::string accumulator_type(const Frame& frame, const Update& update, int unsigned_bits,
                             const std::string& target);

/// The value that leaves any other as it is, for an operator that is no extremum.
std::string identity_of(const std::string& op, const Type& type);

/// Whether the operator is `min`, `max`, `fmin` or `fmax`.
inline bool is_extremum(const std::string& op) { return op.size() > 1; }

}  // namespace polyplay::codegen
