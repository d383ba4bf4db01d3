// The questions of analyses.h.
#include "llvm/analysis/analyses.h"

namespace polyplay::ir {
namespace {

/// How far an exit's test may be from the PHI, in instructions: `icmp (trunc (add %i, 1)), %n` is three.
constexpr int kTestDepth = 4;

/// Whether `at` lies in the loop of each recurrence in `value`. A branch on a recurrence speaks of the
/// current iteration, so it is no evidence outside that loop.
bool is_inside_loops_of(const llvm::SCEV* value, const Instruction& at) {
  return !llvm::SCEVExprContains(value, [&](const llvm::SCEV* part) {
    const auto* recurrence = dyn_cast<llvm::SCEVAddRecExpr>(part);
    return recurrence && !recurrence->getLoop()->contains(&at);
  });
}

bool depends_on(const Value* value, const llvm::PHINode& phi, int depth) {
  if (value == &phi) return true;
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || depth == 0 || isa<llvm::PHINode, llvm::LoadInst>(instruction)) return false;
  return llvm::any_of(instruction->operands(),
                      [&](const Value* operand) { return depends_on(operand, phi, depth - 1); });
}

}  // namespace

Analyses::Analyses(Function& function)
    : library_functions(llvm::Triple(function.getParent()->getTargetTriple())),
      library(library_functions),
      assumptions(function),
      dominators(function),
      loops(dominators),
      evolution(function, library, assumptions, dominators, loops) {}

bool Analyses::holds(llvm::CmpInst::Predicate predicate, const Value& value, const llvm::APInt& bound,
                     const Instruction& at) {
  const llvm::SCEV* left = evolution_of(value);
  const llvm::SCEV* right = evolution.getConstant(bound);
  if (!is_inside_loops_of(left, at)) return evolution.isKnownPredicate(predicate, left, right);
  if (evolution.isKnownPredicateAt(predicate, left, right, &at)) return true;
  // ScalarEvolution ignores the branches above a block where paths join, so ask again at its dominator.
  const llvm::DomTreeNode* node = dominators.getNode(at.getParent());
  while (node->getBlock()->hasNPredecessorsOrMore(2) && !loops.isLoopHeader(node->getBlock()))
    node = node->getIDom();
  return node->getBlock() != at.getParent() &&
         evolution.isBasicBlockEntryGuardedByCond(node->getBlock(), predicate, left, right);
}

bool Analyses::fits_unsigned(const Value& value, unsigned bits, const Instruction& at) {
  const unsigned width = value.getType()->getIntegerBitWidth();
  if (bits >= width) return true;
  const auto [answer, is_new] = unsigned_answers_.try_emplace({&value, at.getParent(), bits});
  if (is_new) {
    answer->second = llvm::computeKnownBits(&value, at.getDataLayout()).countMaxActiveBits() <= bits ||
                     (holds(llvm::CmpInst::ICMP_SGE, value, llvm::APInt(width, 0), at) &&
                      (bits == width - 1 ||
                       holds(llvm::CmpInst::ICMP_SLE, value, llvm::APInt::getLowBitsSet(width, bits), at)));
  }
  return answer->second;
}

bool Analyses::fits_signed(const Value& value, unsigned bits, const Instruction& at) {
  const unsigned width = value.getType()->getIntegerBitWidth();
  return holds(llvm::CmpInst::ICMP_SGE, value, llvm::APInt::getSignedMinValue(bits).sext(width), at) &&
         holds(llvm::CmpInst::ICMP_SLE, value, llvm::APInt::getSignedMaxValue(bits).sext(width), at);
}

bool Analyses::never_overflows(Instruction::BinaryOps op, const Value& left, const Value& right,
                               const Instruction& at) {
  const llvm::SCEV* a = evolution_of(left);
  const llvm::SCEV* b = evolution_of(right);
  const unsigned width = left.getType()->getIntegerBitWidth();
  const llvm::ConstantRange exact = evolution.getSignedRange(a).signExtend(2 * width).binaryOp(
      op, evolution.getSignedRange(b).signExtend(2 * width));
  if (exact.getMinSignedBits() <= width) return true;
  const bool inside = is_inside_loops_of(a, at) && is_inside_loops_of(b, at);
  if (evolution.willNotOverflow(op, /*Signed=*/true, a, b, inside ? &at : nullptr)) return true;
  return op == Instruction::Sub && fits_unsigned(left, width - 1, at) && fits_unsigned(right, width - 1, at);
}

llvm::PHINode* Analyses::iterator_of(const llvm::Loop& loop) {
  std::vector<llvm::PHINode*> counters;
  for (llvm::PHINode& phi : loop.getHeader()->phis()) {
    if (!phi.getType()->isIntegerTy()) continue;
    const auto* recurrence = dyn_cast<llvm::SCEVAddRecExpr>(evolution_of(phi));
    if (recurrence && recurrence->getLoop() == &loop &&
        isa<llvm::SCEVConstant>(recurrence->getStepRecurrence(evolution)))
      counters.push_back(&phi);
  }
  llvm::SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  for (const BasicBlock* block : exiting) {
    for (llvm::PHINode* phi : counters)
      if (depends_on(block->getTerminator(), *phi, kTestDepth + 1)) return phi;
  }
  return counters.empty() ? nullptr : counters.front();
}

}  // namespace polyplay::ir
