// What a statement's part in a reduction allows: a variable in place of its target, or `omp atomic`.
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

#include <optional>
#include <string>
#include <vector>

#include "codegen/frame.h"

namespace polyplay::codegen {

struct Update {
  const Accumulation* source = nullptr;
  /// Each node that names an updated element. Empty for a variable, and where one of them cannot be replaced.
  std::vector<const Expr*> nodes;
  bool is_whole_statement = false;  ///< The statement is this one update, under no test.
  bool stands_alone = false;        ///< It is so, and its target means the same outside the statement.
  int computing_bits = 0;           ///< The width of the type that the statement computes in.
  /// The width of the unsigned type that parts must be formed in, or 0 if the target's own type will do.
  int unsigned_bits = 0;
  bool has_atomic_form = false;  ///< `omp atomic` takes it as it stands, in any order.

  const std::string& op() const { return source->reduction.op; }
  const Type& type() const { return *source->target().type; }
  /// Null unless the target is a variable.
  const Variable* variable() const { return source->target().variable; }
  bool can_redirect() const { return variable() != nullptr || !nodes.empty(); }
};

Update update_of(const Frame& frame, const Statement& statement, const Accumulation& accumulation);

/// What the instance updates, as an expression that is valid outside it. It must be a variable or stand
/// alone.
Value target_of(const Code& instance, const Update& update);

/// A variable that updates go to in place of their target.
struct Accumulator {
  Value variable;
  Value target;
  Code declaration;  ///< Without a first value.
  int unsigned_bits = 0;
  /// Set if it starts from its neutral value: the target is then touched only if an update has run.
  std::optional<Code> merge;
};

/// `symbol` is a new one.
Accumulator accumulator_for(const Frame& frame, const Update& update, Value target, int unsigned_bits,
                            int symbol);

/// Makes the instance update the accumulator.
void redirect(Code& instance, const Update& update, const Accumulator& accumulator);

/// The value that leaves any other as it is, for one of + * & | ^.
std::string identity_of(const std::string& op, const Type& type);

/// The value that a part starts from, so that it changes only where the target would. Absent for `&&` and
/// `||`, and for the extremum of an integer type that another build may define differently.
std::optional<Value> neutral_value(const Update& update);

/// Adds to `target` a part that started from the neutral value, unless it still has that.
Code merge_part(const Update& update, const Value& target, const Value& part, const TypePtr& part_type);

inline bool is_extremum(const std::string& op) { return op.ends_with("min") || op.ends_with("max"); }
/// Whether it is one of + * & | ^.
inline bool is_arithmetic(const std::string& op) { return op.size() == 1; }

}  // namespace polyplay::codegen
