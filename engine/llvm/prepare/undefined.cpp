// The passes of prepare.h for what IR allows and C leaves undefined: unset values, and empty ranges.
#include "llvm/analysis/bounds.h"
#include "llvm/analysis/library.h"
#include "llvm/prepare/prepare.h"

namespace polyplay::ir {
namespace {

/// The operands that C must find set though IR does not: those of `freeze`, and arguments without `noundef`.
std::vector<const Value*> values_that_may_be_unset(const Function& function) {
  std::vector<const Value*> values;
  for (const Instruction& instruction : llvm::instructions(function)) {
    if (isa<llvm::FreezeInst>(instruction)) values.push_back(instruction.getOperand(0));
    const auto* call = dyn_cast<llvm::CallInst>(&instruction);
    if (!call || isa<llvm::IntrinsicInst>(call) || is_arithmetic_call(*call)) continue;
    for (const llvm::Use& argument : call->args())
      if (!call->isPassingUndefUB(argument.getOperandNo())) values.push_back(argument);
  }
  return values;
}

const Value* whole_object(const Value* address) {
  return llvm::getUnderlyingObject(address, /*MaxLookup=*/0);
}

/// The objects whose contents may reach those values, also by way of other objects.
llvm::SetVector<const Value*> objects_behind(const Function& function,
                                             const std::vector<const Value*>& values) {
  llvm::DenseMap<const Value*, std::vector<const Instruction*>> writers;
  for (const Instruction& instruction : llvm::instructions(function)) {
    if (isa<llvm::StoreInst>(instruction))
      writers[whole_object(instruction.getOperand(1))].push_back(&instruction);
    if (isa<llvm::MemTransferInst>(instruction))
      writers[whole_object(instruction.getOperand(0))].push_back(&instruction);
  }
  llvm::SetVector<const Value*> objects;
  llvm::SetVector<const Value*> sources(values.begin(), values.end());
  const auto read = [&](const Value* address) {
    llvm::SmallVector<const Value*> candidates;
    llvm::getUnderlyingObjects(address, candidates, /*LI=*/nullptr, /*MaxLookup=*/0);
    for (const Value* object : candidates)
      if (objects.insert(object)) sources.insert(writers[object].begin(), writers[object].end());
  };
  for (std::size_t k = 0; k < sources.size(); k++) {
    const auto* source = dyn_cast<Instruction>(sources[k]);
    if (!source || source->hasMetadata(llvm::LLVMContext::MD_noundef)) continue;
    if (isa<llvm::LoadInst, llvm::MemTransferInst>(source))
      read(source->getOperand(isa<llvm::LoadInst>(source) ? 0 : 1));
    else if (isa<llvm::StoreInst>(source))
      sources.insert(source->getOperand(0));
    else if (!isa<llvm::CallInst>(source) || is_arithmetic_call(cast<llvm::CallInst>(*source)))
      sources.insert(source->op_begin(), source->op_end());
  }
  return objects;
}

void clear_local(llvm::AllocaInst& local, Notes& notes) {
  llvm::IRBuilder<> builder(local.getNextNode());
  const llvm::DataLayout& layout = local.getDataLayout();
  Type* type = local.getAllocatedType();
  Instruction* clearing = nullptr;
  if (llvm::isAllocaPromotable(&local) && !local.isArrayAllocation()) {
    clearing = builder.CreateAlignedStore(llvm::Constant::getNullValue(type), &local, local.getAlign());
  } else {
    Value* count = builder.CreateZExtOrTrunc(local.getArraySize(), builder.getInt64Ty());
    Value* bytes = builder.CreateMul(count, builder.getInt64(layout.getTypeAllocSize(type)));
    clearing = builder.CreateMemSet(&local, builder.getInt8(0), bytes, local.getAlign());
  }
  const int line = notes.lookup(&local).line;
  notes[clearing].line = line;
}

}  // namespace

void define_unset_values(Function& function, Notes& notes) {
  for (Instruction& instruction : llvm::instructions(function)) {
    for (llvm::Use& operand : instruction.operands())
      if (isa<llvm::UndefValue>(operand)) operand = llvm::Constant::getNullValue(operand->getType());
  }
  for (const Value* object : objects_behind(function, values_that_may_be_unset(function)))
    if (const auto* local = dyn_cast<llvm::AllocaInst>(object))
      clear_local(const_cast<llvm::AllocaInst&>(*local), notes);
}

void skip_empty_ranges(Function& function, Notes& notes) {
  std::vector<llvm::MemIntrinsic*> calls;
  for (Instruction& instruction : llvm::instructions(function))
    if (auto* call = dyn_cast<llvm::MemIntrinsic>(&instruction)) calls.push_back(call);
  if (calls.empty()) return;
  {
    Analyses analyses(function);
    Bounds bounds(analyses, notes);
    llvm::erase_if(calls, [&](const llvm::MemIntrinsic* call) {
      const Value& length = *call->getLength();
      return length.getType()->getIntegerBitWidth() <= 64 &&
             llvm::any_of(std::array{true, false}, [&](bool is_signed) {
               return bounds.is_non_negative(Linear{-1}.plus(bounds.linear(length, is_signed, *call)), *call);
             });
    });
  }
  for (llvm::MemIntrinsic* call : calls) {
    BasicBlock& head = *call->getParent();
    BasicBlock* rest = head.splitBasicBlock(call->getNextNode());
    BasicBlock* filled = head.splitBasicBlock(call);
    head.getTerminator()->eraseFromParent();
    llvm::IRBuilder<> builder(&head);
    builder.CreateCondBr(builder.CreateIsNotNull(call->getLength()), filled, rest);
    const int line = notes.lookup(call).line;
    for (const BasicBlock* block : {&head, filled}) notes[block->getTerminator()].line = line;
  }
}

}  // namespace polyplay::ir
