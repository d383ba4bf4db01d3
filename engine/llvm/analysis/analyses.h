// LLVM's analyses of one function, and the questions that we put to them.
//
// An answer holds whenever control is at `at`, since the branches that lead there count as evidence. The
// printer computes each value where it is used, so that is where it asks.
#pragma once

#include "llvm/llvm_api.h"

namespace polyplay::ir {

class Analyses {
 public:
  explicit Analyses(Function& function);

  /// Whether `value`, read as unsigned, is below 2^bits.
  bool fits_unsigned(const Value& value, unsigned bits, const Instruction& at);
  bool fits_signed(const Value& value, unsigned bits, const Instruction& at);
  /// Whether `left op right` fits its type as a signed result, for Add, Sub or Mul.
  bool never_overflows(Instruction::BinaryOps op, const Value& left, const Value& right,
                       const Instruction& at);

  const llvm::SCEV* evolution_of(const Value& value) { return evolution.getSCEV(const_cast<Value*>(&value)); }
  /// The integer PHI with a constant step that best names the loop: one that an exit tests, if any.
  llvm::PHINode* iterator_of(const llvm::Loop& loop);

  llvm::TargetLibraryInfoImpl library_functions;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;

 private:
  bool holds(llvm::CmpInst::Predicate predicate, const Value& value, const llvm::APInt& bound,
             const Instruction& at);

  std::map<std::tuple<const Value*, const BasicBlock*, unsigned>, bool> unsigned_answers_;
};

}  // namespace polyplay::ir
