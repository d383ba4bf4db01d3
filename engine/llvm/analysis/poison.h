// Finds the values that cannot be poison, whose flags the printer may therefore believe.
//
// An `add nsw` that overflows yields poison, which IR may store, pass, return and put in a PHI. C's signed
// addition is undefined at once. The two agree only where poison cannot arise, or where the IR would go on
// to undefined behaviour with it:
//
//     %next = add nsw i32 %i, 1     a branch tests it          i + 1
//     %sum = add nsw i32 %x, %y     it is only stored          (unsigned)x + y
//
// Poison that arrives from memory, a caller or a call is some fixed value in C, which IR allows.
#pragma once

#include "llvm/analysis/bounds.h"

namespace polyplay::ir {

class Poison {
 public:
  Poison(Analyses& analyses, Bounds& bounds, const Notes& notes)
      : analyses_(analyses), bounds_(bounds), notes_(notes) {}

  /// Whether no run with defined behaviour reaches `at` while `value` is poison.
  bool is_excluded(const Value& value, const Instruction& at);

 private:
  using Values = llvm::SmallPtrSet<const Value*, 16>;

  bool is_excluded(const Value& value, const Instruction& at, int depth);
  bool cannot_arise(const Instruction& instruction, const Instruction& at, int depth);
  bool is_undefined_with(const Instruction& instruction, const Values& poisoned) const;
  bool would_be_undefined(const Value& value, const Instruction& at) const;
  bool all_paths_are_undefined(const Instruction& from, Values poisoned, int& steps) const;

  Analyses& analyses_;
  Bounds& bounds_;
  const Notes& notes_;
  llvm::DenseMap<std::pair<const Value*, const Instruction*>, bool> answers_;
};

}  // namespace polyplay::ir
