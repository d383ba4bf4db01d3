// hide_replaceable_callees, of prepare.h.
#include "llvm/analysis/library.h"
#include "llvm/prepare/prepare.h"

namespace polyplay::ir {

void hide_replaceable_callees(Function& function, Notes& notes, const std::set<std::string>& pure) {
  llvm::Module& module = *function.getParent();
  const llvm::TargetLibraryInfoImpl library{llvm::Triple(module.getTargetTriple())};
  for (Instruction& instruction : llvm::instructions(function)) {
    auto* call = dyn_cast<llvm::CallInst>(&instruction);
    auto* callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
    if (!callee || callee->hasLocalLinkage() || pure.contains(callee->getName().str())) continue;
    llvm::LibFunc known{};
    const bool shares_a_name =
        (call->isNoBuiltin() || function.hasFnAttribute("no-builtins")) &&
        (library.getLibFunc(callee->getName(), known) || !as_math_function(*callee).empty());
    // A weak definition needs no hiding, since its C says that it is weak.
    const bool is_preemptible = callee->isStrongDefinitionForLinker() && callee->isInterposable();
    if (!shares_a_name && !is_preemptible) continue;

    const std::string name = (callee->getName() + ".address").str();
    llvm::GlobalVariable* holder = module.getNamedGlobal(name);
    if (!holder || !notes.lookup(holder).holds_callee) {
      holder = new llvm::GlobalVariable(module, callee->getType(), /*isConstant=*/false,
                                        llvm::GlobalValue::InternalLinkage, callee, name);
      notes[holder].holds_callee = true;
    }
    auto* address =
        new llvm::LoadInst(callee->getType(), holder, "", /*isVolatile=*/true, call->getIterator());
    const int line = notes.lookup(call).line;
    notes[address] = {line, callee->getName().str() + ".callee"};
    // The declaration's signs say how narrow integers travel, and the call no longer has a declaration.
    if (call->hasRetAttr(llvm::Attribute::ZExt)) call->addRetAttr(llvm::Attribute::ZExt);
    for (unsigned k = 0; k < call->arg_size(); k++)
      if (call->paramHasAttr(k, llvm::Attribute::ZExt)) call->addParamAttr(k, llvm::Attribute::ZExt);
    call->setCalledOperand(address);
  }
}

}  // namespace polyplay::ir
