// The passes of prepare.h that bring back the source's variables.
#include <llvm/BinaryFormat/Dwarf.h>

#include "llvm/analysis/poison.h"
#include "llvm/prepare/prepare.h"

namespace polyplay::ir {
namespace {

using llvm::AllocaInst;

/// Looks through typedefs and qualifiers. Metadata can be cyclic, so only so far.
const llvm::DIType* underlying(const llvm::DIType* type) {
  for (int depth = 0; depth < 64; depth++) {
    const auto* derived = dyn_cast_or_null<llvm::DIDerivedType>(type);
    if (!derived || derived->getTag() == llvm::dwarf::DW_TAG_pointer_type) break;
    type = derived->getBaseType();
  }
  return type;
}

void name_after(const llvm::DILocalVariable& variable, Note& note) {
  if (!note.name.empty() || variable.isArtificial()) return;
  note.name = variable.getName();
  const llvm::DIType* type = underlying(variable.getType());
  if (const auto* basic = dyn_cast_or_null<llvm::DIBasicType>(type))
    note.is_unsigned = basic->getSignedness() == llvm::DIBasicType::Signedness::Unsigned;
  if (const auto* pointer = dyn_cast_or_null<llvm::DIDerivedType>(type)) {
    const auto* row = dyn_cast_or_null<llvm::DICompositeType>(underlying(pointer->getBaseType()));
    note.is_vla = row && llvm::any_of(row->getElements(), [](const llvm::DINode* element) {
                    const auto* range = dyn_cast_or_null<llvm::DISubrange>(element);
                    const auto* count =
                        range ? llvm::dyn_cast_if_present<llvm::ConstantInt*>(range->getCount()) : nullptr;
                    return range && (!count || count->isMinusOne());
                  });
  }
}

/// The first variable that is said to hold a value names it.
void name_from_debug_records(Function& function, Notes& notes) {
  for (const BasicBlock* block : llvm::ReversePostOrderTraversal<Function*>(&function)) {
    for (const Instruction& instruction : *block) {
      for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        if (record.hasArgList() || record.isKillLocation() || record.getExpression()->getNumElements() > 0)
          continue;
        const Value* value = record.getVariableLocationOp(0);
        if (!isa<Instruction, llvm::Argument>(value) || isa<AllocaInst>(value) != record.isDbgDeclare())
          continue;
        name_after(*record.getVariable(), notes[value]);
      }
    }
  }
}

/// A label names the first store or unused call after it in its block, if that starts on about its line.
void name_statements(const Function& function, Notes& notes) {
  for (const BasicBlock& block : function) {
    const llvm::DILabel* label = nullptr;
    for (const Instruction& instruction : block) {
      for (const llvm::DbgRecord& record : instruction.getDbgRecordRange())
        if (const auto* mark = dyn_cast<llvm::DbgLabelRecord>(&record)) label = mark->getLabel();
      if (!label || !instruction.use_empty() || !isa<llvm::StoreInst, llvm::CallInst>(instruction)) continue;
      if (const llvm::DebugLoc& at = instruction.getDebugLoc(); at && at.getLine() - label->getLine() <= 1)
        notes[&instruction].statement = label->getName();
      label = nullptr;
    }
  }
}

/// clang names the values of a variable `i` as `i.addr`, `i.0` and so on. Only arguments, allocas and PHIs
/// are named in this way; other instructions are named after their operation.
void name_from_labels(Function& function, Notes& notes) {
  const auto name = [&](const Value& value) {
    const llvm::StringRef stem = value.getName().split('.').first;
    Note& note = notes[&value];
    if (!note.name.empty() || stem.empty() || llvm::isDigit(stem[0])) return;
    if (!stem.starts_with("indvar") && !stem.starts_with("cond") && stem != "lsr") note.name = stem;
  };
  for (const llvm::Argument& argument : function.args()) name(argument);
  for (const Instruction& instruction : llvm::instructions(function))
    if (isa<AllocaInst, llvm::PHINode>(instruction)) name(instruction);
}

/// The integer variables that a loop assigns from memory, a call or a floating value, at any remove.
llvm::DenseSet<const Value*> data_variables(Function& function, const llvm::SetVector<AllocaInst*>& scalars,
                                            const llvm::LoopInfo& loops) {
  llvm::DenseSet<const Value*> data;
  std::vector<const Value*> pending;
  const auto mark = [&](const Value* value) {
    if (!value->getType()->isPointerTy() || isa<AllocaInst>(value))
      if (data.insert(value).second) pending.push_back(value);
  };
  const auto is_scalar = [&](Value* address) { return scalars.contains(dyn_cast<AllocaInst>(address)); };
  for (Instruction& instruction : llvm::instructions(function)) {
    const bool from_memory = isa<llvm::LoadInst>(instruction) && !is_scalar(instruction.getOperand(0));
    if (loops.getLoopFor(instruction.getParent()) &&
        (from_memory || isa<llvm::CallInst>(instruction) || instruction.getType()->isFloatingPointTy()))
      mark(&instruction);
  }
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const llvm::User* user : value->users()) {
      const auto* store = dyn_cast<llvm::StoreInst>(user);
      if (!store) mark(user);
      if (store && is_scalar(store->getOperand(1))) mark(store->getPointerOperand());
    }
  }
  return data;
}

/// Whether it is assigned just once, from a parameter or a constant.
bool only_names_a_value(const AllocaInst& variable) {
  int stores = 0;
  for (const llvm::User* user : variable.users()) {
    const auto* store = dyn_cast<llvm::StoreInst>(user);
    if (store && (++stores > 1 || isa<Instruction>(store->getValueOperand()))) return false;
  }
  return true;
}

}  // namespace

void promote_variables(Function& function, Notes& notes) {
  llvm::DominatorTree dominators(function);
  llvm::SetVector<AllocaInst*> scalars;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable && !variable->isArrayAllocation() && llvm::isAllocaPromotable(variable))
      scalars.insert(variable);
  }
  const llvm::DenseSet<const Value*> data = data_variables(function, scalars, llvm::LoopInfo(dominators));
  std::vector<AllocaInst*> promoted;
  for (AllocaInst* variable : scalars) {
    const Type& type = *variable->getAllocatedType();
    if (type.isPointerTy() || (type.isIntegerTy() && !data.contains(variable)) ||
        only_names_a_value(*variable))
      promoted.push_back(variable);
  }
  llvm::PromoteMemToReg(promoted, dominators);

  name_from_debug_records(function, notes);
  name_statements(function, notes);
  name_from_labels(function, notes);
  for (BasicBlock& block : function) {
    const int line = notes.lookup(block.getFirstNonPHI()).line;
    for (const llvm::PHINode& phi : block.phis())
      if (Note& note = notes[&phi]; note.line == 0) note.line = line;
  }
  llvm::stripDebugInfo(function);
}

void restore_iterators(Function& function, Notes& notes) {
  namespace pattern = llvm::PatternMatch;
  Analyses analyses(function);
  Bounds bounds(analyses, notes);
  Poison poison(analyses, bounds, notes);
  for (const llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    BasicBlock* const latch = loop->getLoopLatch();
    BasicBlock* const before = loop->getLoopPredecessor();
    if (!latch || !before) continue;
    for (llvm::PHINode& phi : llvm::make_early_inc_range(loop->getHeader()->phis())) {
      // `for (i = n - 1; i >= 0; i--)` becomes a PHI that starts at n, and whose next value is `i`.
      auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(latch));
      llvm::ConstantInt* step = nullptr;
      const Note note = notes.lookup(next);
      if (note.name.empty() || !notes.lookup(&phi).name.empty() || next->getParent() != phi.getParent() ||
          phi.getNumIncomingValues() != 2 ||
          !match(next, pattern::m_NSWAdd(pattern::m_Specific(&phi), pattern::m_ConstantInt(step))) ||
          !poison.is_excluded(*next, *next))
        continue;
      analyses.evolution.forgetValue(&phi);
      llvm::IRBuilder<> builder(&phi);
      llvm::PHINode* iterator = builder.CreatePHI(phi.getType(), 2);
      notes[iterator] = note;
      for (BasicBlock* from : {before, latch}) {
        builder.SetInsertPoint(from->getTerminator());
        iterator->addIncoming(builder.CreateNSWAdd(phi.getIncomingValueForBlock(from), step), from);
      }
      builder.SetInsertPoint(phi.getParent(), phi.getParent()->getFirstInsertionPt());
      next->replaceAllUsesWith(iterator);
      phi.replaceAllUsesWith(builder.CreateNSWSub(iterator, step));
    }
  }
}

}  // namespace polyplay::ir
