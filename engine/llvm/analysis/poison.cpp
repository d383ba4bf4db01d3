// The two arguments of poison.h: poison cannot arise, or it would make the run undefined.
#include "llvm/analysis/poison.h"

namespace polyplay::ir {
namespace {

constexpr int kOperandDepth = 8;
/// How many uses, and how many instructions ahead, one question may look at.
constexpr int kUses = 200;
constexpr int kInstructionsAhead = 200;

}  // namespace

bool Poison::is_excluded(const Value& value, const Instruction& at) {
  return is_excluded(value, at, kOperandDepth);
}

bool Poison::is_excluded(const Value& value, const Instruction& at, int depth) {
  if (const auto* argument = dyn_cast<llvm::Argument>(&value))
    return !argument->hasAttribute(llvm::Attribute::Range) ||
           argument->hasAttribute(llvm::Attribute::NoUndef);
  if (const auto* step = dyn_cast<llvm::GEPOperator>(&value); step && isa<llvm::Constant>(value))
    return llvm::isDereferenceablePointer(step, Type::getInt8Ty(value.getContext()), at.getDataLayout());
  const auto* instruction = dyn_cast<Instruction>(&value);
  if (!instruction) return true;
  if (depth == 0) return false;
  // A cycle of PHIs finds this entry, and so proves nothing.
  if (const auto [known, is_new] = answers_.try_emplace({&value, &at}, false); !is_new) return known->second;
  const bool answer = would_be_undefined(value, at) || cannot_arise(*instruction, at, depth);
  return answers_[{&value, &at}] = answer;
}

bool Poison::cannot_arise(const Instruction& instruction, const Instruction& at, int depth) {
  if (isa<llvm::FreezeInst, llvm::AllocaInst>(instruction)) return true;
  if (isa<llvm::LoadInst, llvm::CallInst>(instruction) && !isa<llvm::IntrinsicInst>(instruction)) {
    // What LLVM concludes from a range need not hold of the value that C finds.
    const auto* call = dyn_cast<llvm::CallInst>(&instruction);
    if (call ? call->hasRetAttr(llvm::Attribute::NoUndef)
             : instruction.hasMetadata(llvm::LLVMContext::MD_noundef))
      return true;
    return !instruction.hasMetadata(llvm::LLVMContext::MD_range) && !(call && call->getRange());
  }
  if (const auto* phi = dyn_cast<llvm::PHINode>(&instruction)) {
    return llvm::all_of(phi->incoming_values(), [&](const llvm::Use& use) {
      return is_excluded(*use, *phi->getIncomingBlock(use)->getTerminator(), depth - 1);
    });
  }
  if (!llvm::all_of(instruction.operands(),
                    [&](const Value* operand) { return is_excluded(*operand, at, depth - 1); }))
    return false;
  const bool was_nsw = notes_.lookup(&instruction).was_nsw;
  if (!was_nsw && !llvm::canCreatePoison(cast<llvm::Operator>(&instruction))) return true;
  if (!isa<llvm::AddOperator, llvm::SubOperator, llvm::MulOperator>(instruction)) return false;
  const auto& operation = cast<llvm::BinaryOperator>(instruction);
  return (!(was_nsw || operation.hasNoSignedWrap()) || bounds_.fits(operation, /*is_signed=*/true, at)) &&
         (!operation.hasNoUnsignedWrap() || bounds_.fits(operation, /*is_signed=*/false, at));
}

bool Poison::is_undefined_with(const Instruction& instruction, const Values& poisoned) const {
  llvm::SmallVector<const Value*, 4> needed;
  llvm::getGuaranteedNonPoisonOps(&instruction, needed);
  if (isa<llvm::SelectInst>(instruction) && notes_.lookup(&instruction).was_branch)
    needed.push_back(instruction.getOperand(0));
  return llvm::any_of(needed, [&](const Value* operand) { return poisoned.contains(operand); }) &&
         !notes_.lookup(&instruction).guarded;
}

bool Poison::would_be_undefined(const Value& value, const Instruction& at) const {
  Values poisoned{&value};
  int uses = kUses;
  for (llvm::SmallVector<const Value*, 16> pending{&value}; !pending.empty();) {
    for (const llvm::Use& use : pending.pop_back_val()->uses()) {
      if (--uses < 0) break;
      const auto& user = *cast<Instruction>(use.getUser());
      if (isa<llvm::PHINode>(user) || !analyses_.dominators.dominates(user.getParent(), at.getParent()) ||
          (user.getParent() == at.getParent() && !user.comesBefore(&at)))
        continue;
      if (is_undefined_with(user, poisoned)) return true;
      if (llvm::propagatesPoison(use) && poisoned.insert(&user).second) pending.push_back(&user);
    }
  }
  int steps = kInstructionsAhead;
  return all_paths_are_undefined(&at == &value ? *at.getNextNode() : at, std::move(poisoned), steps);
}

/// A path that goes round a loop without undefined behaviour runs out of steps.
bool Poison::all_paths_are_undefined(const Instruction& from, Values poisoned, int& steps) const {
  const auto define = [](const Value& value, bool is_poison, Values& values) {
    if (is_poison)
      values.insert(&value);
    else
      values.erase(&value);
  };
  const BasicBlock& block = *from.getParent();
  for (const Instruction* next = &from; next; next = next->getNextNode()) {
    if (is_undefined_with(*next, poisoned)) return true;
    if (--steps < 0 || !llvm::isGuaranteedToTransferExecutionToSuccessor(next)) return false;
    const bool inherits = llvm::any_of(next->operands(), [&](const llvm::Use& use) {
      return poisoned.contains(use.get()) && llvm::propagatesPoison(use);
    });
    define(*next, inherits, poisoned);
  }
  return llvm::all_of(llvm::successors(&block), [&](const BasicBlock* successor) {
    Values inside = poisoned;
    for (const llvm::PHINode& phi : successor->phis())
      define(phi, poisoned.contains(phi.getIncomingValueForBlock(&block)), inside);
    return !inside.empty() && all_paths_are_undefined(*successor->getFirstNonPHI(), std::move(inside), steps);
  });
}

}  // namespace polyplay::ir
