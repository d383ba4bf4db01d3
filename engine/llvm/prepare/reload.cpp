// reload_stored_values, of prepare.h.
//
// The optimiser keeps a cell that one iteration stores and the next one loads in a PHI:
//
//     t = C[i][j]; for (k …) { t += x; C[i][j] = t; }          t = A[0]; for (j = 1 …) A[j] = t = f(t);
//
// To the model that is a scalar shared by all iterations, which forbids tiling. The PHI always equals the
// cell that was stored last, so loading that cell gives `C[i][j] += x` and `A[j] = f(A[j - 1])` back.
#include "llvm/analysis/analyses.h"
#include "llvm/prepare/prepare.h"

namespace polyplay::ir {
namespace {

constexpr int kAddressDepth = 6;

Instruction* last_writer(BasicBlock& block) {
  for (Instruction& instruction : llvm::reverse(block))
    if (instruction.mayWriteToMemory()) return &instruction;
  return nullptr;
}

/// Moves the arithmetic that `value` needs to the top of `body`, if it needs nothing else of that block.
bool compute_first(Value& value, BasicBlock& body, Instruction& top, int depth) {
  auto* instruction = dyn_cast<Instruction>(&value);
  if (!instruction || instruction->getParent() != &body || instruction->comesBefore(&top)) return true;
  if (depth == 0 || instruction->mayReadOrWriteMemory() || !llvm::isSafeToSpeculativelyExecute(instruction))
    return false;
  for (Value* operand : instruction->operands())
    if (!compute_first(*operand, body, top, depth - 1)) return false;
  instruction->moveBefore(&top);
  return true;
}

/// Replaces at most one PHI by a load. The loop must consist of a single block.
void reload_in(const llvm::Loop& loop, Analyses& analyses, Notes& notes) {
  BasicBlock& body = *loop.getHeader();
  BasicBlock* before = loop.getLoopPredecessor();
  auto* store = dyn_cast_or_null<llvm::StoreInst>(last_writer(body));
  if (!before || !store || !store->isSimple()) return;
  const llvm::SCEV* first = analyses.evolution_of(*store->getPointerOperand());
  const llvm::SCEV* step =
      analyses.evolution.getZero(analyses.evolution.getEffectiveSCEVType(first->getType()));
  if (const auto* moving = dyn_cast<llvm::SCEVAddRecExpr>(first); moving && moving->getLoop() == &loop) {
    step = moving->getStepRecurrence(analyses.evolution);
    first = moving->getStart();
  }
  const auto* bytes = dyn_cast<llvm::SCEVConstant>(step);
  if (!bytes || !analyses.evolution.isLoopInvariant(first, &loop)) return;

  for (llvm::PHINode& phi : body.phis()) {
    auto* load = dyn_cast<llvm::LoadInst>(phi.getIncomingValueForBlock(before));
    if (phi.getIncomingValueForBlock(&body) != store->getValueOperand() || !load || !load->isSimple() ||
        load->getParent() != before)
      continue;
    const Instruction* earlier_writer = last_writer(*before);
    if (earlier_writer && load->comesBefore(earlier_writer)) continue;
    if (analyses.evolution.getMinusSCEV(first, analyses.evolution_of(*load->getPointerOperand())) != step)
      continue;

    llvm::IRBuilder<> builder(&body, body.getFirstInsertionPt());
    llvm::LoadInst* again = builder.CreateAlignedLoad(phi.getType(), load->getPointerOperand(),
                                                      std::min(load->getAlign(), store->getAlign()));
    if (!step->isZero()) {
      if (!compute_first(*store->getPointerOperand(), body, *again, kAddressDepth)) return;
      builder.SetInsertPoint(again);
      again->setOperand(0,
                        builder.CreatePtrAdd(store->getPointerOperand(), builder.getInt(-bytes->getAPInt())));
    }
    again->setMetadata(llvm::LLVMContext::MD_tbaa, store->getMetadata(llvm::LLVMContext::MD_tbaa));
    const Note note = notes.lookup(&phi);
    notes[again] = note;
    analyses.evolution.forgetValue(&phi);
    phi.replaceAllUsesWith(again);
    return;
  }
}

}  // namespace

void reload_stored_values(Function& function, Notes& notes) {
  Analyses analyses(function);
  for (const llvm::Loop* loop : analyses.loops.getLoopsInPreorder())
    if (loop->getNumBlocks() == 1) reload_in(*loop, analyses, notes);
}

}  // namespace polyplay::ir
