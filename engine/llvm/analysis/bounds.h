// Proves linear inequalities between a function's integers at a point of the program.
//
// The evidence is the branches that lead to that point, the way each loop steps its PHIs, and
// ScalarEvolution's ranges. A goal is proved by subtracting known inequalities until ranges settle it:
//
//     goal  n - j - 1 >= 0      known  i - j - 1 >= 0  and  n - i - 1 >= 0      left  1 >= 0
//
// ScalarEvolution alone does not chain inequalities like this. The search is bounded, so `false` means only
// that no proof was found. Flags such as `nsw` count as true: the caller must know that the values it asks
// about are not poison.
#pragma once

#include "llvm/analysis/analyses.h"
#include "llvm/c/c_expr.h"
#include "llvm/read/input.h"

namespace polyplay::ir {

/// A constant plus multiples of IR values, in unbounded integers.
struct Linear {
  /// A value, and whether its bits are read as signed.
  using Unknown = std::pair<const Value*, bool>;

  Wide constant = 0;
  llvm::SmallVector<std::pair<Unknown, Wide>, 4> terms;

  Wide coefficient_of(Unknown unknown) const;
  /// This plus `scale` times `other`.
  Linear plus(const Linear& other, Wide scale = 1) const;
};

class Bounds {
 public:
  /// The largest factor that a Linear may be scaled by, so that no coefficient leaves 128 bits.
  static constexpr Wide kScale = Wide{1} << 20;

  Bounds(Analyses& analyses, const Notes& notes) : analyses_(analyses), notes_(notes) {}

  /// Takes an integer of at most 64 bits.
  Linear linear(const Value& value, bool is_signed, const Instruction& at);
  bool is_non_negative(const Linear& goal, const Instruction& at);
  /// Whether the result of an Add, Sub or Mul fits its type in that reading, whatever its flags say.
  bool fits(const llvm::BinaryOperator& operation, bool is_signed, const Instruction& at);

 private:
  /// Each is at least zero.
  using Inequalities = std::vector<Linear>;

  Linear linear(const Value& value, bool is_signed, const Instruction& at, int depth);
  std::optional<Linear> exact_result(const llvm::BinaryOperator& operation, bool is_signed,
                                     const Instruction& at, int depth);
  bool never_wraps(const llvm::BinaryOperator& operation, bool is_signed, const Instruction& at);
  std::pair<Wide, Wide> range_of(Linear::Unknown unknown);
  void add_condition(const Value& condition, bool holds, const Instruction& at, int depth,
                     Inequalities& known);
  Inequalities on_edge(const BasicBlock& from, const BasicBlock& to);
  Inequalities of_recurrence(const llvm::PHINode& phi, bool is_signed);
  const Inequalities& of_unknown(Linear::Unknown unknown);
  const Inequalities& of_block(const BasicBlock& block);
  bool search(const Linear& goal, const Inequalities& known, int depth, int& steps);

  Analyses& analyses_;
  const Notes& notes_;
  // Never iterated. Maps, so that references stay valid.
  std::map<Linear::Unknown, Inequalities> of_unknown_;
  std::map<const BasicBlock*, Inequalities> of_block_;
};

}  // namespace polyplay::ir
