// What a reduction statement allows: a variable in place of its target, or `omp atomic`.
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

#include "codegen/frame.h"

namespace polyplay::codegen {

struct Update {
  const Expr* target = nullptr;
  /// Each node that names the target. Empty for a variable, and where a macro hides one.
  std::vector<const Expr*> nodes;
  int computing_bits = 0;  ///< The width of the type that the statement computes in.
  /// The width of the unsigned type that parts must be formed in, or 0 if the target's own type will do.
  int unsigned_bits = 0;
  bool has_atomic_form = false;  ///< `omp atomic` takes it as it stands, in any order.

  const Variable* variable() const { return target->kind == Expr::kVariable ? target->variable : nullptr; }
  bool takes_accumulator() const { return variable() != nullptr || !nodes.empty(); }
};

/// The statement must be a reduction.
Update update_of(const Frame& frame, const Statement& statement);

/// A variable that updates go to in place of their target.
struct Accumulator {
  Value variable;
  Value target;      ///< As an expression that is valid outside the statement.
  Code declaration;  ///< Without a first value.
  int unsigned_bits = 0;
};

/// For an instance whose update takes one. `symbol` is a new one.
Accumulator accumulator_for(const Frame& frame, const Code& instance, const Update& update, int unsigned_bits,
                            int symbol);

/// Makes the instance update the accumulator.
void redirect(Code& instance, const Update& update, const Accumulator& accumulator);

/// The value that leaves any other as it is, for an operator that is no extremum.
std::string identity_of(const std::string& op, const Type& type);

/// Whether the operator is `min`, `max`, `fmin` or `fmax`.
inline bool is_extremum(const std::string& op) { return op.size() > 1; }

}  // namespace polyplay::codegen
