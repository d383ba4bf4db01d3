// The refusals of unsupported.h, each with its reason and, where there is one, the way round it.
#include "llvm/prepare/unsupported.h"

#include "llvm/analysis/library.h"
#include "llvm/analysis/storage.h"
#include "llvm/prepare/intrinsics.h"

namespace polyplay::ir {
namespace {

using Verdict = std::optional<Problem>;

Problem refusal(const std::string& what, std::vector<std::string> notes = {}) {
  return {"unsupported-ir", "polyplay cannot write " + what + " as C.", std::move(notes)};
}

Problem exceptions() { return refusal("exception handling", {"Compile with `-fno-exceptions`."}); }

Problem allocation_in_loop() {
  return refusal("an `alloca` inside a loop", {"Declare the array before the loop."});
}

Problem scalable_vector() { return refusal("a scalable vector"); }

/// Whether the target's C has this as `long double`.
bool is_long_double(const Type& type, const llvm::Module& module) {
  if (!type.isFP128Ty()) return type.isX86_FP80Ty();
  const llvm::Triple target(module.getTargetTriple());
  return (target.isAArch64() && !target.isOSDarwin() && !target.isOSWindows()) || target.isRISCV() ||
         target.isSystemZ() || target.isLoongArch() || target.isWasm();
}

Verdict check_type(const Type& type, const llvm::Module& module) {
  const std::string name = "`" + ir_text(type) + "`";
  if (type.isVectorTy())
    return refusal("the vector type " + name, {"Compile with `-fno-vectorize -fno-slp-vectorize`."});
  if (type.isAggregateType())
    return refusal("a value of the aggregate type " + name, {"Pass and return structures by pointer."});
  if (type.isIntegerTy() && type.getIntegerBitWidth() > 128)
    return refusal("the type " + name, {"Integers may have up to 128 bits."});
  if (type.isPointerTy() && type.getPointerAddressSpace() != 0)
    return refusal("the address space of " + name);
  if (type.isIntOrPtrTy() || type.isFloatTy() || type.isDoubleTy() || is_long_double(type, module) ||
      type.isVoidTy() || type.isLabelTy())
    return std::nullopt;
  return refusal("the type " + name);
}

Verdict check_convention(const llvm::FunctionType& type, const llvm::AttributeList& attributes,
                         llvm::CallingConv::ID convention, const Function* known,
                         const llvm::Module& module) {
  for (const Type* part : type.subtypes())
    if (auto verdict = check_type(*part, module)) return verdict;
  // Both ends of a call to a local function are in the output, so they agree on any convention.
  // On x86-64, `fastcc` passes scalars just as C does.
  const bool is_like_c = convention == llvm::CallingConv::Fast && is_x86_64(module);
  if (convention != llvm::CallingConv::C && !is_like_c && !(known && known->hasLocalLinkage()))
    return refusal("a calling convention other than C's");
  using llvm::Attribute;
  for (const auto kind : {Attribute::ByVal, Attribute::StructRet, Attribute::InAlloca,
                          Attribute::Preallocated, Attribute::InReg, Attribute::Nest, Attribute::SwiftAsync,
                          Attribute::SwiftSelf, Attribute::SwiftError}) {
    if (attributes.hasAttrSomewhere(kind) || (known && known->getAttributes().hasAttrSomewhere(kind)))
      return refusal("a `" + Attribute::getNameFromAttrKind(kind).str() + "` parameter",
                     {"Pass and return structures by pointer."});
  }
  // C has no type for a bit that travels as 0 or -1.
  for (const auto [index, part] : llvm::enumerate(type.subtypes())) {
    if (part->isIntegerTy(1) && attributes.hasAttributeAtIndex(index, Attribute::SExt))
      return refusal("a `signext i1`");
  }
  return std::nullopt;
}

Verdict check_memory_type(const Type& type, const llvm::DataLayout& layout) {
  if (!type.isIntegerTy() || llvm::isPowerOf2_64(layout.getTypeStoreSize(const_cast<Type*>(&type))))
    return std::nullopt;
  return refusal("memory of type `" + ir_text(type) + "`");
}

/// The recursion is as deep as the text's brackets, which read_ir bounds.
Verdict check_constant(const llvm::Constant& constant, const llvm::Module& module) {
  if (isa<llvm::GlobalObject>(constant) || constant.isNullValue() || isa<llvm::UndefValue>(constant))
    return std::nullopt;
  if (const auto* data = dyn_cast<llvm::ConstantDataSequential>(&constant))
    return check_type(*data->getElementType(), module);
  if (!isa<llvm::ConstantArray, llvm::ConstantStruct>(constant)) {
    if (auto verdict = check_type(*constant.getType(), module)) return verdict;
    if (!isa<llvm::ConstantInt, llvm::ConstantFP, llvm::ConstantExpr>(constant))
      return refusal("the address of a label, an alias or a stub");
  }
  if (const auto* step = dyn_cast<llvm::GEPOperator>(&constant);
      step && step->getSourceElementType()->isScalableTy())
    return scalable_vector();
  for (const Value* operand : constant.operands()) {
    if (isa<llvm::ConstantExpr>(constant))
      if (auto verdict = check_type(*operand->getType(), module)) return verdict;
    if (auto verdict = check_constant(*cast<llvm::Constant>(operand), module)) return verdict;
  }
  return std::nullopt;
}

/// An initialiser may hold an address plus a constant, but no other arithmetic on addresses.
Verdict check_initializer(const llvm::Constant& constant, const llvm::Module& module) {
  // A vector's elements have no padding between them, so they need not lie as an array's would.
  if (Type* element = constant.getType()->getScalarType();
      isa<llvm::ConstantVector>(constant) && module.getDataLayout().getTypeSizeInBits(element) !=
                                                 module.getDataLayout().getTypeAllocSizeInBits(element))
    return check_type(*constant.getType(), module);
  if (isa<llvm::ConstantAggregate>(constant)) {
    for (const Value* part : constant.operands())
      if (auto verdict = check_initializer(*cast<llvm::Constant>(part), module)) return verdict;
    return std::nullopt;
  }
  if (isa<llvm::ConstantExpr>(constant) && !address_constant(constant, module.getDataLayout()))
    return refusal("an initialiser that computes with addresses");
  if (constant.getType()->isIntegerTy() && !constant.isNullValue())
    if (auto verdict = check_memory_type(*constant.getType(), module.getDataLayout())) return verdict;
  return check_constant(constant, module);
}

Verdict check_access(const Instruction& access) {
  const llvm::DataLayout& layout = access.getDataLayout();
  const Type& type = *(isa<llvm::LoadInst>(access) ? &access : access.getOperand(0))->getType();
  if (auto verdict = check_memory_type(type, layout)) return verdict;
  const Value* address = llvm::getLoadStorePointerOperand(&access);
  if (type.isPointerTy() && layout.getPointerSize() != 8 &&
      !isa<llvm::AllocaInst, llvm::GlobalVariable>(address))
    return refusal("an array of pointers that are not 64 bits wide", {"Compile for a 64-bit target."});
  return std::nullopt;
}

/// Knows `setjmp` and its like by name as well, since a paste may lack their `returns_twice`.
bool returns_twice(const llvm::CallInst& call) {
  const llvm::StringRef name = call.getCalledOperand()->getName().ltrim('_');
  return call.canReturnTwice() || name == "setjmp" || name == "sigsetjmp" || name == "vfork" ||
         name == "getcontext";
}

Verdict check_call(const llvm::CallInst& call) {
  if (call.isInlineAsm()) return refusal("inline assembly");
  if (call.isMustTailCall()) return refusal("a `musttail` call");
  const Function* callee = call.getCalledFunction();
  if (callee && callee->isIntrinsic()) {
    if (is_printable_intrinsic(call)) return std::nullopt;
    return refusal("the intrinsic `" + callee->getName().str() + "`");
  }
  if (call.hasOperandBundles()) return refusal("a call with an operand bundle");
  // C promotes a variable `float` argument to `double`, and IR does not.
  const auto* named = dyn_cast<Function>(call.getCalledOperand());
  const unsigned fixed = named && is_unprototyped(*named) ? 0 : call.getFunctionType()->getNumParams();
  for (const Value* argument : llvm::drop_begin(call.args(), fixed))
    if (argument->getType()->isFloatTy()) return refusal("a `float` among variable arguments");
  return check_convention(*call.getFunctionType(), call.getAttributes(), call.getCallingConv(), callee,
                          *call.getModule());
}

Verdict check_instruction(const Instruction& instruction) {
  const llvm::Module& module = *instruction.getModule();
  if (instruction.isEHPad() || isa<llvm::InvokeInst, llvm::ResumeInst>(instruction)) return exceptions();
  if (instruction.isAtomic() && !isa<llvm::FenceInst>(instruction)) return refusal("an atomic operation");
  if (isa<llvm::IndirectBrInst, llvm::CallBrInst>(instruction)) return refusal("a computed jump");
  if (isa<llvm::VAArgInst>(instruction)) return refusal("`va_arg`");
  if (auto verdict = check_type(*instruction.getType(), module)) return verdict;
  if (const auto* call = dyn_cast<llvm::CallInst>(&instruction))
    if (auto verdict = check_call(*call)) return verdict;
  for (const Value* operand : instruction.operands()) {
    if (auto verdict = check_type(*operand->getType(), module)) return verdict;
    if (const auto* constant = dyn_cast<llvm::Constant>(operand))
      if (auto verdict = check_constant(*constant, module)) return verdict;
  }
  if (isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return check_access(instruction);
  const Type* laid_out = nullptr;
  if (const auto* local = dyn_cast<llvm::AllocaInst>(&instruction)) laid_out = local->getAllocatedType();
  if (const auto* step = dyn_cast<llvm::GEPOperator>(&instruction)) laid_out = step->getSourceElementType();
  if (laid_out && laid_out->isScalableTy()) return scalable_vector();
  return std::nullopt;
}

/// The attributes and data that change how a function runs, and that C cannot state.
Verdict check_definition(const Function& function) {
  if (function.isVarArg()) return refusal("a function with variable arguments");
  if (function.hasPrefixData() || function.hasPrologueData()) return refusal("prefix or prologue data");
  if (function.hasGC()) return refusal("a function with a garbage collector");
  if (function.hasFnAttribute(llvm::Attribute::Naked)) return refusal("a `naked` function");
  if (function.hasFnAttribute(llvm::Attribute::StrictFP))
    return refusal("a `strictfp` function", {"Compile without `-frounding-math` and `FENV_ACCESS`."});
  if (function.nullPointerIsDefined())
    return refusal("a function in which null is a valid address",
                   {"Compile without `-fno-delete-null-pointer-checks`."});
  return std::nullopt;
}

/// The output gives no stack back before it returns, so arrays that took turns would add up.
const Instruction* find_allocation_after_restore(const Function& function) {
  llvm::SetVector<const Instruction*> starts;
  for (const Instruction& instruction : llvm::instructions(function))
    if (match(&instruction, llvm::PatternMatch::m_Intrinsic<llvm::Intrinsic::stackrestore>()))
      starts.insert(&instruction);
  for (std::size_t k = 0; k < starts.size(); k++) {
    for (const Instruction* next = starts[k]; next; next = next->getNextNode())
      if (isa<llvm::AllocaInst>(next)) return next;
    for (const BasicBlock* successor : llvm::successors(starts[k]->getParent()))
      starts.insert(&successor->front());
  }
  return nullptr;
}

/// C frees what `alloca` gives only on return, so in a loop the stack would keep growing.
const Instruction* find_allocation_in_loop(const Function& function) {
  for (auto component = llvm::scc_begin(&function); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    for (const BasicBlock* block : *component)
      for (const Instruction& instruction : *block)
        if (isa<llvm::AllocaInst>(instruction)) return &instruction;
  }
  return nullptr;
}

/// The printer takes `int` to have 32 bits, an array to have no gaps, and an address to be a plain number.
Verdict check_target(const llvm::Module& module) {
  const llvm::DataLayout& layout = module.getDataLayout();
  const llvm::Triple target(module.getTargetTriple());
  const unsigned pointer_bits = layout.getPointerSizeInBits();
  if (target.isArch16Bit() || (pointer_bits != 32 && pointer_bits != 64) ||
      layout.getIndexSizeInBits(0) != pointer_bits)
    return refusal("IR whose addresses are not numbers of 32 or 64 bits");
  if (target.isArch32Bit() && pointer_bits != 32)
    return refusal("IR for a 32-bit target without that target's layout",
                   {"Keep the `target datalayout` line."});
  llvm::LLVMContext& context = module.getContext();
  for (Type* type : std::initializer_list<Type*>{
           Type::getInt1Ty(context), Type::getInt16Ty(context), Type::getInt32Ty(context),
           Type::getInt64Ty(context), Type::getInt128Ty(context), Type::getFloatTy(context),
           Type::getDoubleTy(context), llvm::PointerType::getUnqual(context)}) {
    if (layout.getTypeAllocSize(type) != layout.getTypeStoreSize(type))
      return refusal("a layout that pads `" + ir_text(*type) + "`");
  }
  return std::nullopt;
}

/// The linker and the loader give a section its meaning: `.init_array` holds constructors.
bool has_own_section(const llvm::GlobalVariable& variable) {
  return variable.hasSection() && !variable.isDeclaration() && !is_bookkeeping(variable) &&
         !variable.getSection().starts_with(".debug");
}

/// C++ libraries name a symbol of their own in this way, so that the linker takes them in.
bool is_harmless_directive(llvm::StringRef line, const llvm::Module& module) {
  if (line.contains(';')) return false;
  return line.empty() || line.starts_with(".ident") ||
         (line.consume_front(".globl") && !line.contains(',') && !module.getNamedValue(line.trim()));
}

/// Whether it escapes its name with `\01`, and another variable has the same symbol without the escape.
bool shares_its_symbol(const llvm::GlobalVariable& variable) {
  llvm::StringRef symbol = variable.getName();
  const char prefix = variable.getParent()->getDataLayout().getGlobalPrefix();
  return symbol.consume_front("\1") && (!prefix || symbol.consume_front({&prefix, 1})) &&
         variable.getParent()->getNamedValue(symbol);
}

Verdict located(Verdict verdict, const Value& value, const Notes& notes) {
  if (verdict) verdict->line = notes.lookup(&value).line;
  return verdict;
}

}  // namespace

std::optional<Problem> find_unsupported(const Function& function, const Notes& notes) {
  if (auto verdict = check_convention(*function.getFunctionType(), function.getAttributes(),
                                      function.getCallingConv(), &function, *function.getParent()))
    return located(verdict, function, notes);
  if (auto verdict = check_definition(function)) return located(verdict, function, notes);
  for (const Instruction& instruction : llvm::instructions(function))
    if (isa<llvm::InvokeInst>(instruction)) return located(exceptions(), instruction, notes);
  for (const Instruction& instruction : llvm::instructions(function))
    if (auto verdict = check_instruction(instruction)) return located(verdict, instruction, notes);
  if (const Instruction* allocation = find_allocation_in_loop(function))
    return located(allocation_in_loop(), *allocation, notes);
  return std::nullopt;
}

std::optional<Problem> find_unsupported_calls(const Function& function, const Notes& notes) {
  for (const Instruction& instruction : llvm::instructions(function)) {
    if (const auto* call = dyn_cast<llvm::CallInst>(&instruction); call && returns_twice(*call))
      return located(refusal("a call that returns twice"), instruction, notes);
  }
  const Instruction* allocation = find_allocation_after_restore(function);
  if (!allocation) return std::nullopt;
  if (const Instruction* repeated = find_allocation_in_loop(function))
    return located(allocation_in_loop(), *repeated, notes);
  return located(
      refusal("an `alloca` after `llvm.stackrestore`", {"Declare the variable-length arrays in one block."}),
      *allocation, notes);
}

std::optional<Problem> find_unsupported_target(const llvm::Module& module) { return check_target(module); }

std::optional<Problem> find_unsupported(const llvm::Module& module, const Notes& notes) {
  for (const llvm::StringRef line : llvm::split(module.getModuleInlineAsm(), '\n'))
    if (!is_harmless_directive(line.trim(), module)) return refusal("module-level assembly");
  for (const llvm::GlobalValue& global : module.global_values()) {
    if (isa<llvm::GlobalAlias, llvm::GlobalIFunc>(global)) return located(refusal("an alias"), global, notes);
    const auto* variable = dyn_cast<llvm::GlobalVariable>(&global);
    if (!variable) continue;
    Verdict verdict = check_type(*variable->getType(), module);
    if (global.getName() == "llvm.global_ctors" || global.getName() == "llvm.global_dtors")
      verdict = refusal("a static constructor or destructor that other files share");
    if (shares_its_symbol(*variable)) verdict = refusal("two globals with one symbol");
    if (variable->isExternallyInitialized() && variable->hasLocalLinkage())
      verdict = refusal("an `externally_initialized` variable that no other file can name");
    if (has_own_section(*variable))
      verdict = refusal("a variable in the section `" + variable->getSection().str() + "`");
    if (!verdict && variable->hasInitializer())
      verdict = check_initializer(*variable->getInitializer(), module);
    if (verdict) return located(verdict, global, notes);
  }
  return std::nullopt;
}

}  // namespace polyplay::ir
