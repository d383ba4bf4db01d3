// Decides which values get a C variable, and which are printed inside the expressions that use them.
//
// A value that depends on no changing memory is printed again at each use, wherever that is. This is safe in
// SSA form: between a definition and a use that it dominates, none of its operands is defined again. It
// gives the model whole affine expressions, and an `nsw` operation that LLVM ran early, whose overflow was
// harmless because nothing used it, does not run at all.
//
// A load moves only within its block, and never past something that may write what it reads. A call with
// effects moves past nothing that touches memory, runs exactly once, and never shares an expression with a
// load that it could change, since C leaves the order of operands open.
#pragma once

#include "llvm/read/input.h"

namespace polyplay::ir {

/// The most operators that one printed expression should have.
inline constexpr int kExpressionSize = 600;

/// How often the printer writes each operand: `a < b ? a : b` has both twice.
int copies_of_operands(const Instruction& instruction);

/// Whether two addresses certainly lie in different objects.
bool are_apart(const Value& a, const Value& b);

class Folding {
 public:
  /// `pure` names the functions that the user vouches for.
  Folding(const Function& function, const Notes& notes, const std::set<std::string>& pure);

  /// Whether the instruction is printed where it stands, and not at its uses.
  bool is_statement(const Value& value) const { return statements_.contains(&value); }
  /// Whether it is computed from memory that changes, or from a call, in its own block.
  bool is_data(const Value& value) const { return data_.contains(&value); }

 private:
  /// The statements and effectful calls in whose text an instruction would appear.
  struct Uses {
    llvm::SmallSetVector<const Instruction*, 2> sites;
    int copies = 0;
    bool conditional = false;  ///< Some copy might not be evaluated.
    bool scattered = false;    ///< Some copy is in another block, or there are too many to list.
  };

  bool has_effects(const Instruction& instruction) const;
  bool may_change(const Instruction& writer, const Value* object) const;
  bool never_changes(const llvm::LoadInst& load);
  bool has_guarded_operand(const Instruction& instruction) const;
  void measure(const Instruction& instruction);
  Uses uses_of(const Instruction& instruction) const;
  bool can_delay_read(const Instruction& reader, const Value* object, const Instruction& site) const;
  bool can_delay_call(const Instruction& call, const Instruction& site) const;
  bool can_fold(const Instruction& instruction, const Uses& uses) const;

  const Notes& notes_;
  const std::set<std::string>& pure_;
  std::vector<const Instruction*> writers_;
  llvm::DenseSet<const Value*> private_scalars_;
  llvm::DenseMap<const Value*, bool> unchanging_;
  llvm::DenseMap<const Value*, std::pair<int, int>> size_and_depth_;
  llvm::DenseMap<const Value*, Uses> uses_;
  llvm::DenseSet<const Value*> statements_;
  llvm::DenseSet<const Value*> data_;
};

}  // namespace polyplay::ir
