// The decisions of folding.h: a forward pass measures each value, and a backward pass places it.
#include "llvm/analysis/folding.h"

#include "llvm/analysis/library.h"

namespace polyplay::ir {
namespace {

// The sizes count operators, and keep repeated text from growing exponentially. The depth keeps nesting
// within the engine's limit.
constexpr int kSharedIntegerSize = 80;
constexpr int kSharedFloatingSize = 16;
constexpr int kExpressionDepth = 48;

constexpr std::size_t kSites = 8;
/// How many instructions a load or a call may move past.
constexpr int kDistance = 400;

bool always_evaluates(const Instruction& user, unsigned operand) {
  if (isa<llvm::PHINode, llvm::AssumeInst, llvm::GetElementPtrInst>(user)) return false;
  // A comparison with itself, and the predicates `false` (0) and `true` (15), may not evaluate an operand.
  if (isa<llvm::FCmpInst>(user))
    return user.getOperand(0) != user.getOperand(1) && cast<llvm::FCmpInst>(user).getPredicate() % 15 != 0;
  const bool is_logical = user.isBitwiseLogicOp() && user.getType()->isIntegerTy(1);
  return operand == 0 || (!isa<llvm::SelectInst>(user) && !is_logical);
}

const Value* object_behind(const Value* address) {
  return llvm::getUnderlyingObject(address, /*MaxLookup=*/32);
}

bool are_distinct(const Value* a, const Value* b) {
  if (a == b) return false;
  if (llvm::isIdentifiedObject(a) && llvm::isIdentifiedObject(b)) return true;
  return (isa<llvm::Argument>(a) && llvm::isIdentifiedFunctionLocal(b)) ||
         (isa<llvm::Argument>(b) && llvm::isIdentifiedFunctionLocal(a));
}

/// Whether `site` prints as `x op= …` with `load` as its x. C makes that read after any call on the right.
bool is_compound_target(const Instruction& load, const Instruction& site) {
  const auto* store = dyn_cast<llvm::StoreInst>(&site);
  if (!store || !isa<llvm::LoadInst>(load) || !load.hasOneUse() || !store->isSimple()) return false;
  const auto* operation = dyn_cast<llvm::BinaryOperator>(store->getValueOperand());
  return operation && operation == load.user_back() && operation->hasOneUse() &&
         load.getOperand(0) == store->getPointerOperand() &&
         cast<llvm::LoadInst>(load).getAlign() == store->getAlign() && load.getType()->isFloatingPointTy() &&
         operation->getOpcode() != Instruction::FRem &&
         (operation->isCommutative() || operation->getOperand(0) == &load);
}

}  // namespace

bool are_apart(const Value& a, const Value& b) { return are_distinct(object_behind(&a), object_behind(&b)); }

int copies_of_operands(const Instruction& instruction) {
  if (const auto* compare = dyn_cast<llvm::FCmpInst>(&instruction)) {
    const auto ordered = llvm::CmpInst::getOrderedPredicate(compare->getPredicate());
    const auto inverse = llvm::CmpInst::getInversePredicate(compare->getPredicate());
    return ordered == llvm::CmpInst::FCMP_ONE || ordered == llvm::CmpInst::FCMP_ORD ||
                   inverse == llvm::CmpInst::FCMP_ONE || inverse == llvm::CmpInst::FCMP_ORD
               ? 2
               : 1;
  }
  const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call && call->getIntrinsicID() == llvm::Intrinsic::abs) return 3;
  return isa<llvm::MinMaxIntrinsic>(instruction) ? 2 : 1;
}

Folding::Folding(const Function& function, const Notes& notes, const std::set<std::string>& pure)
    : notes_(notes), pure_(pure) {
  for (const Instruction& instruction : llvm::instructions(function)) {
    if (isa<llvm::StoreInst>(instruction) || has_effects(instruction)) writers_.push_back(&instruction);
    const auto* local = dyn_cast<llvm::AllocaInst>(&instruction);
    if (local && llvm::isAllocaPromotable(local)) private_scalars_.insert(local);
  }
  const llvm::ReversePostOrderTraversal<const Function*> order(&function);
  for (const BasicBlock* block : order)
    for (const Instruction& instruction : *block) measure(instruction);
  for (const BasicBlock* block : llvm::reverse(order)) {
    for (const Instruction& instruction : llvm::reverse(*block)) {
      if (is_statement(instruction)) continue;
      Uses uses = uses_of(instruction);
      if (can_fold(instruction, uses))
        uses_[&instruction] = std::move(uses);
      else
        statements_.insert(&instruction);
    }
  }
}

bool Folding::has_effects(const Instruction& instruction) const {
  const auto* call = dyn_cast<llvm::CallInst>(&instruction);
  if (!call) return instruction.isVolatile() || isa<llvm::FenceInst>(instruction);
  if (is_arithmetic_call(*call) || isa<llvm::AssumeInst>(call) || call->doesNotAccessMemory()) return false;
  const Function* callee = call->getCalledFunction();
  return !callee || !pure_.contains(callee->getName().str()) ||
         llvm::any_of(call->args(), [](const Value* argument) { return argument->getType()->isPointerTy(); });
}

/// A null `object` stands for all memory.
bool Folding::may_change(const Instruction& writer, const Value* object) const {
  const Value* address = nullptr;
  if (const auto* store = dyn_cast<llvm::StoreInst>(&writer)) address = store->getPointerOperand();
  if (const auto* range = dyn_cast<llvm::MemIntrinsic>(&writer)) address = range->getRawDest();
  if (!address) return has_effects(writer) && !private_scalars_.contains(object);
  if (!object || address == object) return true;
  return !private_scalars_.contains(object) && !private_scalars_.contains(address) &&
         !are_distinct(object, object_behind(address));
}

bool Folding::never_changes(const llvm::LoadInst& load) {
  const Value* object = object_behind(load.getPointerOperand());
  const auto [known, is_new] = unchanging_.try_emplace(object);
  if (is_new)
    known->second =
        llvm::none_of(writers_, [&](const Instruction* writer) { return may_change(*writer, object); });
  return known->second;
}

bool Folding::has_guarded_operand(const Instruction& instruction) const {
  return llvm::any_of(instruction.operands(),
                      [&](const Value* operand) { return notes_.lookup(operand).guarded; });
}

void Folding::measure(const Instruction& instruction) {
  if (instruction.use_empty() || instruction.isVolatile() ||
      isa<llvm::PHINode, llvm::AllocaInst>(instruction)) {
    statements_.insert(&instruction);
    return;
  }
  const auto* load = dyn_cast<llvm::LoadInst>(&instruction);
  bool is_data = load ? !never_changes(*load)
                      : isa<llvm::CallInst>(instruction) && !isa<llvm::IntrinsicInst>(instruction);
  int size = 1;
  int depth = 1;
  for (const Value* operand : instruction.operands()) {
    const auto* definition = dyn_cast<Instruction>(operand);
    if (!definition || is_statement(*definition)) continue;
    const auto [operand_size, operand_depth] = size_and_depth_.lookup(operand);
    size = std::min(size + operand_size * copies_of_operands(instruction), 2 * kExpressionSize);
    depth = std::max(depth, operand_depth + 1);
    is_data |= definition->getParent() == instruction.getParent() && data_.contains(operand);
  }
  size_and_depth_[&instruction] = {size, depth};
  if (is_data) data_.insert(&instruction);

  const bool shared = !instruction.hasOneUse() || copies_of_operands(*instruction.user_back()) > 1;
  const int shared_size =
      instruction.getType()->isFloatingPointTy() ? kSharedFloatingSize : kSharedIntegerSize;
  if ((size > (shared ? shared_size : kExpressionSize) || depth > kExpressionDepth) &&
      !notes_.lookup(&instruction).guarded)
    statements_.insert(&instruction);
}

Folding::Uses Folding::uses_of(const Instruction& instruction) const {
  Uses uses;
  const auto add_site = [&](const Instruction* site) {
    if (site->getParent() != instruction.getParent() || uses.sites.size() == kSites)
      uses.scattered = true;
    else
      uses.sites.insert(site);
  };
  for (const llvm::Use& use : instruction.uses()) {
    const auto& user = *cast<Instruction>(use.getUser());
    int copies = copies_of_operands(user);
    uses.conditional |= !always_evaluates(user, use.getOperandNo());
    if (const auto* phi = dyn_cast<llvm::PHINode>(&user)) {
      add_site(phi->getIncomingBlock(use)->getTerminator());
    } else if (is_statement(user) || has_effects(user)) {
      add_site(&user);
    } else {
      const Uses& outer = uses_.find(&user)->second;
      for (const Instruction* site : outer.sites) add_site(site);
      copies *= outer.copies;
      uses.conditional |= outer.conditional;
      uses.scattered |= outer.scattered;
    }
    uses.copies = std::min(uses.copies + copies, kExpressionSize);
  }
  return uses;
}

bool Folding::can_delay_read(const Instruction& reader, const Value* object, const Instruction& site) const {
  int distance = 0;
  for (const Instruction* between = reader.getNextNode(); between != &site; between = between->getNextNode())
    if (++distance > kDistance || may_change(*between, object)) return false;
  return true;
}

bool Folding::can_delay_call(const Instruction& call, const Instruction& site) const {
  int distance = 0;
  for (const Instruction* between = call.getNextNode(); between != &site; between = between->getNextNode()) {
    if (++distance > kDistance || isa<llvm::StoreInst>(between) || has_effects(*between)) return false;
    if (!isa<llvm::LoadInst>(between) || private_scalars_.contains(between->getOperand(0))) continue;
    if (!is_compound_target(*between, site) || is_statement(*between) || is_statement(*between->user_back()))
      return false;
  }
  return true;
}

bool Folding::can_fold(const Instruction& instruction, const Uses& uses) const {
  if (!is_data(instruction) || notes_.lookup(&instruction).guarded) return true;
  const auto* call = dyn_cast<llvm::CallInst>(&instruction);
  if (call && !is_arithmetic_call(*call)) {
    if (uses.scattered || uses.copies > 1 || uses.conditional) return false;
    return !has_effects(*call) || can_delay_call(*call, *uses.sites.front());
  }
  const auto* load = dyn_cast<llvm::LoadInst>(&instruction);
  if (load || has_guarded_operand(instruction)) {
    const Value* object = load ? object_behind(load->getPointerOperand()) : nullptr;
    if (uses.scattered || (!load && uses.copies > 1)) return false;
    return llvm::all_of(uses.sites,
                        [&](const Instruction* site) { return can_delay_read(instruction, object, *site); });
  }
  // Integer arithmetic is repeated at each use, so that the model sees whole affine expressions. The loads in
  // it are decided on their own, and get a variable if they cannot move that far.
  return (!call && !instruction.getType()->isFloatingPointTy()) || (!uses.scattered && uses.copies == 1);
}

}  // namespace polyplay::ir
