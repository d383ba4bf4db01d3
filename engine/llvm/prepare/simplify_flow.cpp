// The passes of prepare.h that remove code and reshape the control-flow graph.
#include "llvm/analysis/folding.h"
#include "llvm/analysis/library.h"
#include "llvm/prepare/prepare.h"

namespace polyplay::ir {
namespace {

/// Longer arms stay branches.
constexpr std::size_t kArmInstructions = 48;

bool has_effect(const Instruction& instruction) {
  if (const auto* call = dyn_cast<llvm::CallInst>(&instruction))
    return !is_arithmetic_call(*call) || (isa<llvm::IntrinsicInst>(call) && call->mayHaveSideEffects());
  return instruction.isTerminator() || instruction.isEHPad() || instruction.mayHaveSideEffects();
}

/// The one block that `block` jumps to, if it ends in a plain jump.
BasicBlock* jump_target(const BasicBlock& block) {
  const auto* jump = dyn_cast<llvm::BranchInst>(block.getTerminator());
  return jump && jump->isUnconditional() ? jump->getSuccessor(0) : nullptr;
}

void replace(Instruction& old, Value& replacement, Notes& notes) {
  const Note note = notes.lookup(&old);
  if (isa<Instruction>(replacement) && notes[&replacement].name.empty()) {
    notes[&replacement].name = note.name;
    notes[&replacement].is_unsigned = note.is_unsigned;
  }
  old.replaceAllUsesWith(&replacement);
  old.eraseFromParent();
}

bool absorb_successor(BasicBlock& block, Notes& notes) {
  BasicBlock* next = jump_target(block);
  if (!next || next == &block || next->getSinglePredecessor() != &block) return false;
  while (auto* phi = dyn_cast<llvm::PHINode>(&next->front())) replace(*phi, *phi->getIncomingValue(0), notes);
  next->replaceSuccessorsPhiUsesWith(&block);
  block.getTerminator()->eraseFromParent();
  block.splice(block.end(), next);
  next->eraseFromParent();
  return true;
}

bool can_run_early(const Instruction& instruction, bool guarding) {
  if (isa<llvm::PHINode, llvm::AllocaInst>(instruction) || has_effect(instruction)) return false;
  return guarding || (!instruction.mayReadFromMemory() && llvm::isSafeToSpeculativelyExecute(&instruction));
}

/// The block after `arm`, if `head` is its only predecessor and its instructions could be part of an
/// expression. Null otherwise.
BasicBlock* end_of_arm(const BasicBlock& head, const BasicBlock& arm, bool guarding) {
  if (arm.getSinglePredecessor() != &head || !jump_target(arm) || arm.size() > kArmInstructions)
    return nullptr;
  llvm::SmallDenseMap<const Value*, int> sizes;
  for (const Instruction& instruction : llvm::drop_end(arm)) {
    if (!can_run_early(instruction, guarding)) return nullptr;
    if (!guarding) continue;
    // Guarded values get no variable, so each is printed once for each use.
    int size = 1;
    for (const Value* operand : instruction.operands())
      size += sizes.lookup(operand) * copies_of_operands(instruction);
    sizes[&instruction] = size;
    if (size > kExpressionSize || (!instruction.hasOneUse() && !isa<llvm::CastInst>(instruction)))
      return nullptr;
  }
  return jump_target(arm);
}

void hoist_arm(BasicBlock& arm, Instruction& before, Notes& notes, bool guarding) {
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::drop_end(arm))) {
    instruction.moveBefore(&before);
    instruction.dropUBImplyingAttrsAndMetadata();
    Note& note = notes[&instruction];
    note.was_branch = false;
    if (!guarding) continue;
    // ScalarEvolution would reason that a load, now always run, has an address that never wraps.
    note.guarded = true;
    note.was_nsw |= isa<llvm::GEPOperator>(instruction) && cast<llvm::GEPOperator>(instruction).isInBounds();
    note.was_nsw |= isa<llvm::OverflowingBinaryOperator>(instruction) && instruction.hasNoSignedWrap();
    instruction.dropPoisonGeneratingAnnotations();
  }
}

bool form_select(BasicBlock& head, Notes& notes, bool guarding) {
  auto* branch = dyn_cast<llvm::BranchInst>(head.getTerminator());
  if (!branch || branch->isUnconditional()) return false;
  // Each side reaches the join from its arm, or straight from the head.
  BasicBlock* from[2] = {branch->getSuccessor(0), branch->getSuccessor(1)};
  BasicBlock* const end[2] = {end_of_arm(head, *from[0], guarding), end_of_arm(head, *from[1], guarding)};
  BasicBlock* join = end[0] == from[1] || end[0] == end[1] ? end[0] : end[1] == from[0] ? end[1] : nullptr;
  if (!join) return false;
  for (BasicBlock*& side : from)
    if (side == join) side = &head;

  for (BasicBlock* side : from)
    if (side != &head) hoist_arm(*side, *branch, notes, guarding);
  for (llvm::PHINode& phi : join->phis()) {
    Value* value = phi.getIncomingValueForBlock(from[0]);
    if (Value* other = phi.getIncomingValueForBlock(from[1]); other != value) {
      value = llvm::SelectInst::Create(branch->getCondition(), value, other, "", branch->getIterator());
      const Note note = notes.lookup(&phi);
      notes[value] = note;
      notes[value].was_branch = true;
    }
    for (BasicBlock* side : from) phi.removeIncomingValue(side, /*DeletePHIIfEmpty=*/false);
    phi.addIncoming(value, &head);
  }
  const int line = notes.lookup(branch).line;
  branch->eraseFromParent();
  notes[llvm::BranchInst::Create(join, &head)].line = line;
  for (BasicBlock* side : from)
    if (side != &head) side->eraseFromParent();
  return true;
}

}  // namespace

void remove_unreachable_blocks(Function& function) {
  const llvm::ReversePostOrderTraversal<Function*> order(&function);
  const llvm::DenseSet<const BasicBlock*> reached(order.begin(), order.end());
  std::vector<BasicBlock*> dead;
  for (BasicBlock& block : function)
    if (!reached.contains(&block)) dead.push_back(&block);
  for (BasicBlock* block : dead) {
    for (BasicBlock* successor : llvm::successors(block))
      if (reached.contains(successor)) successor->removePredecessor(block, /*KeepOneInputPHIs=*/true);
  }
  for (BasicBlock* block : dead) block->dropAllReferences();
  for (BasicBlock* block : dead) block->eraseFromParent();
}

void remove_dead_code(Function& function) {
  llvm::SetVector<Instruction*> live;
  for (Instruction& instruction : llvm::instructions(function))
    if (has_effect(instruction)) live.insert(&instruction);
  for (std::size_t k = 0; k < live.size(); k++) {
    for (Value* operand : live[k]->operands())
      if (auto* instruction = dyn_cast<Instruction>(operand)) live.insert(instruction);
  }
  std::vector<Instruction*> dead;
  for (Instruction& instruction : llvm::instructions(function))
    if (!live.contains(&instruction)) dead.push_back(&instruction);
  for (Instruction* instruction : dead) instruction->dropAllReferences();
  for (Instruction* instruction : dead) instruction->eraseFromParent();
}

void form_selects(Function& function, Notes& notes, bool guarding) {
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock& block : function) {
      while (absorb_successor(block, notes) || form_select(block, notes, guarding)) changed = true;
      for (llvm::PHINode& phi : llvm::make_early_inc_range(block.phis()))
        if (phi.getNumIncomingValues() == 1) replace(phi, *phi.getIncomingValue(0), notes);
    }
  }
}

void merge_returns(Function& function, Notes& notes) {
  std::vector<llvm::ReturnInst*> returns;
  for (BasicBlock& block : function)
    if (auto* exit = dyn_cast<llvm::ReturnInst>(block.getTerminator())) returns.push_back(exit);
  if (returns.size() < 2) return;
  BasicBlock* last = BasicBlock::Create(function.getContext(), "", &function);
  const int last_line = notes.lookup(returns.back()).line;
  notes[last].label = "return";
  llvm::PHINode* result = nullptr;
  if (!function.getReturnType()->isVoidTy()) {
    result = llvm::PHINode::Create(function.getReturnType(), returns.size(), "", last);
    notes[result] = {last_line, "", "result"};
  }
  notes[llvm::ReturnInst::Create(function.getContext(), result, last)].line = last_line;
  for (llvm::ReturnInst* exit : returns) {
    BasicBlock* block = exit->getParent();
    const int line = notes.lookup(exit).line;
    if (result) result->addIncoming(exit->getReturnValue(), block);
    exit->eraseFromParent();
    notes[llvm::BranchInst::Create(last, block)].line = line;
  }
}

void split_edges(Function& function, Notes& notes) {
  for (BasicBlock& block : function) {
    if (jump_target(block)) continue;
    const llvm::SmallSetVector<BasicBlock*, 4> targets(llvm::succ_begin(&block), llvm::succ_end(&block));
    for (BasicBlock* target : llvm::reverse(targets)) {
      if (target->phis().empty()) continue;
      BasicBlock* edge = BasicBlock::Create(function.getContext(), "", &function, block.getNextNode());
      notes[edge].label = notes.lookup(&block).label + ".to." + notes.lookup(target).label;
      const int line = notes.lookup(block.getTerminator()).line;
      notes[llvm::BranchInst::Create(target, edge)].line = line;
      block.getTerminator()->replaceSuccessorWith(target, edge);
      for (llvm::PHINode& phi : target->phis()) {
        Value* value = phi.getIncomingValueForBlock(&block);
        phi.removeIncomingValueIf([&](unsigned k) { return phi.getIncomingBlock(k) == &block; },
                                  /*DeletePHIIfEmpty=*/false);
        phi.addIncoming(value, edge);
      }
    }
  }
}

}  // namespace polyplay::ir
