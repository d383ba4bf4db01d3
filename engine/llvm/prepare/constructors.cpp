// call_constructors, of prepare.h.
#include "llvm/prepare/prepare.h"

namespace polyplay::ir {
namespace {

constexpr std::uint64_t kDefaultPriority = 65535;

using ByPriority = std::map<std::uint64_t, std::vector<Function*>>;

/// None if an entry is malformed, or runs only where the linker keeps some other global.
std::optional<ByPriority> entries_of(const llvm::GlobalVariable& list) {
  if (!list.hasInitializer() || !list.use_empty()) return std::nullopt;
  ByPriority entries;
  for (unsigned k = 0; const llvm::Constant* entry = list.getInitializer()->getAggregateElement(k); k++) {
    const auto* priority = dyn_cast_or_null<llvm::ConstantInt>(entry->getAggregateElement(0U));
    auto* callee = dyn_cast_or_null<Function>(entry->getAggregateElement(1));
    const llvm::Constant* key = entry->getAggregateElement(2);
    if (!priority || priority->getZExtValue() > kDefaultPriority || !callee || !callee->arg_empty() ||
        !callee->getReturnType()->isVoidTy() || (key && !key->isNullValue()))
      return std::nullopt;
    entries[priority->getZExtValue()].push_back(callee);
  }
  return entries;
}

bool replace_list(llvm::Module& module, Notes& notes, const char* name, const std::string& attribute) {
  llvm::GlobalVariable* list = module.getNamedGlobal(name);
  std::optional<ByPriority> entries = list ? entries_of(*list) : std::nullopt;
  if (!entries) return false;
  llvm::LLVMContext& context = module.getContext();
  const int line = notes.lookup(list).line;
  for (auto& [priority, callees] : *entries) {
    if (attribute == "destructor") std::ranges::reverse(callees);
    Function* caller = Function::Create(llvm::FunctionType::get(Type::getVoidTy(context), false),
                                        llvm::GlobalValue::InternalLinkage, attribute + "s", module);
    notes[caller].line = line;
    notes[caller].attribute =
        attribute + (priority == kDefaultPriority ? "" : "(" + std::to_string(priority) + ")");
    llvm::IRBuilder<> builder(BasicBlock::Create(context, "entry", caller));
    for (Function* callee : callees) {
      llvm::CallInst* call = builder.CreateCall(callee);
      call->setCallingConv(callee->getCallingConv());
      notes[call].line = line;
    }
    notes[builder.CreateRetVoid()].line = line;
  }
  list->eraseFromParent();
  for (Function& function : module) function.removeDeadConstantUsers();
  return !entries->empty();
}

}  // namespace

bool call_constructors(llvm::Module& module, Notes& notes) {
  const bool has_constructors = replace_list(module, notes, "llvm.global_ctors", "constructor");
  const bool has_destructors = replace_list(module, notes, "llvm.global_dtors", "destructor");
  return has_constructors || has_destructors;
}

}  // namespace polyplay::ir
