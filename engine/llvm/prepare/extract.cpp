#include "llvm/prepare/extract.h"

#include "llvm/analysis/library.h"

namespace polyplay::ir {
namespace {

using llvm::GlobalValue;
using llvm::GlobalVariable;

/// Whether `test` holds for each use of the address, or of a constant or an address computed from it.
bool all_final_uses(const Value& address, llvm::function_ref<bool(const llvm::Use&)> test) {
  llvm::SmallSetVector<const Value*, 8> addresses;
  addresses.insert(&address);
  for (std::size_t k = 0; k < addresses.size(); k++) {
    for (const llvm::Use& use : addresses[k]->uses()) {
      if (isa<llvm::GEPOperator>(use.getUser())) {
        addresses.insert(use.getUser());
      } else if (!test(use)) {
        return false;
      }
    }
  }
  return true;
}

const Function* function_of(const llvm::Use& use) {
  const auto* instruction = dyn_cast<Instruction>(use.getUser());
  return instruction ? instruction->getFunction() : nullptr;
}

class Extractor {
 public:
  Extractor(Function& function, const std::set<const Function*>& unprintable, const Notes& notes)
      : function_(function), module_(*function.getParent()), unprintable_(unprintable), notes_(notes) {}

  std::vector<GlobalValue*> run() {
    needed_.insert(&function_);
    for (std::size_t k = 0; k < needed_.size(); k++) visit(*needed_[k]);

    module_.setModuleInlineAsm("");
    std::vector<GlobalValue*> unneeded;
    std::vector<GlobalValue*> to_export;
    for (GlobalValue& global : module_.global_values()) {
      // The rest of the file may read `errno`, and then math calls must still keep their order.
      const bool shows_errno = &global == errno_of(module_) || global.getName() == "perror";
      if (!needed_.contains(&global) && !shows_errno) unneeded.push_back(&global);
      if (kept_.contains(&global)) continue;
      if (needed_.contains(&global) && global.hasLocalLinkage()) to_export.push_back(&global);
      remove_definition(global);
    }
    for (GlobalValue* global : unneeded) {
      global->removeDeadConstantUsers();
      global->eraseFromParent();
    }
    for (GlobalValue* global : kept_) {
      cast<llvm::GlobalObject>(global)->setComdat(nullptr);
      global->setLinkage(global == &function_ ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
    }
    return to_export;
  }

 private:
  void visit(llvm::Constant& constant) {
    auto* global = dyn_cast<GlobalValue>(&constant);
    if (global && global != &function_ && !can_copy(*global)) return;
    if (global) kept_.insert(global);
    need_operands(constant);
    if (auto* body = dyn_cast<Function>(&constant)) {
      for (Instruction& instruction : llvm::instructions(*body)) need_operands(instruction);
    }
  }

  void need_operands(llvm::User& user) {
    for (Value* operand : user.operands()) {
      if (auto* constant = dyn_cast<llvm::Constant>(operand)) needed_.insert(constant);
    }
  }

  bool can_copy(GlobalValue& global) const {
    if (global.isDeclaration() || global.isInterposable()) return false;
    global.removeDeadConstantUsers();
    if (const auto* callee = dyn_cast<Function>(&global))
      return !unprintable_.contains(callee) && !callee->hasAddressTaken();
    const auto* variable = dyn_cast<GlobalVariable>(&global);
    if (!variable || variable->isExternallyInitialized() || variable->hasSection()) return false;
    if (notes_.lookup(variable).holds_callee) return true;
    const auto is_own = [&](const llvm::Use& use) { return function_of(use) == &function_; };
    if (variable->hasLocalLinkage() && all_final_uses(*variable, is_own)) return true;
    // Nothing can tell the copy of a table from the table if its address is only read through.
    const auto reads = [](const llvm::Use& use) { return isa<llvm::LoadInst>(use.getUser()); };
    return variable->isConstant() && (variable->hasGlobalUnnamedAddr() || all_final_uses(*variable, reads));
  }

  static void remove_definition(GlobalValue& global) {
    if (isa<llvm::GlobalAlias, llvm::GlobalIFunc>(global)) return global.dropAllReferences();
    if (global.isDeclaration()) return;
    if (auto* body = dyn_cast<Function>(&global)) body->deleteBody();
    if (auto* variable = dyn_cast<GlobalVariable>(&global)) variable->setInitializer(nullptr);
    global.setLinkage(GlobalValue::ExternalLinkage);
    cast<llvm::GlobalObject>(global).setComdat(nullptr);
  }

  Function& function_;
  llvm::Module& module_;
  const std::set<const Function*>& unprintable_;
  const Notes& notes_;
  llvm::SetVector<llvm::Constant*> needed_;
  llvm::SetVector<GlobalValue*> kept_;
};

}  // namespace

std::vector<GlobalValue*> extract(Function& function, const std::set<const Function*>& unprintable,
                                  const Notes& notes) {
  return Extractor(function, unprintable, notes).run();
}

}  // namespace polyplay::ir
