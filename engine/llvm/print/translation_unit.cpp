// The file scope of translation_unit.h, apart from variables and literals.
#include "llvm/print/translation_unit.h"

#include "llvm/analysis/library.h"
#include "llvm/c/integers.h"

namespace polyplay::ir {
namespace {

bool is_character(const Type& type) { return type.isIntegerTy() && type.getIntegerBitWidth() <= 8; }

/// Only the plain type can have rows, so accesses that show them count for more in choosing it.
constexpr int kWeightOfRows = 16;

bool has_rows(const Value& address) {
  const auto* step = dyn_cast<llvm::GEPOperator>(&address);
  return step &&
         (step->getSourceElementType()->isArrayTy() || isa<llvm::GEPOperator>(step->getPointerOperand()));
}

/// Of a TBAA tag, the type that it accesses; of a scalar type, its parent.
const llvm::MDNode* next_type(const llvm::MDNode* node) {
  return node && node->getNumOperands() > 1 ? dyn_cast_or_null<llvm::MDNode>(node->getOperand(1)) : nullptr;
}

/// The child of `char` in C's TBAA tree that its tag's type descends from, if any. Metadata can be
/// cyclic, so the search goes only so far.
const llvm::MDNode* tagged_type(const Instruction& access) {
  const llvm::MDNode* type = next_type(access.getMetadata(llvm::LLVMContext::MD_tbaa));
  for (int depth = 0; depth < 64 && next_type(type); depth++, type = next_type(type)) {
    const llvm::MDNode* parent = next_type(type);
    const auto* name =
        parent->getNumOperands() > 0 ? dyn_cast_or_null<llvm::MDString>(parent->getOperand(0)) : nullptr;
    if (name && name->getString() == "omnipotent char") return type;
  }
  return nullptr;
}

/// Whether every product may be fused with a sum, as C compilers do unless they are told otherwise.
bool allows_contraction(const llvm::Module& module) {
  return llvm::all_of(module, [](const Function& function) {
    return llvm::all_of(llvm::instructions(function), [](const Instruction& instruction) {
      return instruction.getOpcode() != Instruction::FMul || instruction.hasAllowContract();
    });
  });
}

llvm::StringRef symbol_of(const llvm::GlobalValue& global) {
  return llvm::GlobalValue::dropLLVMManglingEscape(global.getName());
}

}  // namespace

std::string declared(const std::string& type, const std::string& name) {
  return type + (type.ends_with('*') ? "" : " ") + name;
}

IntType foreign_result_type(const Type& type, bool is_zero_extended) {
  if (!type.isIntegerTy()) return {};
  return storage_type(std::max(static_cast<int>(type.getIntegerBitWidth()), is_zero_extended ? 1 : 8),
                      is_zero_extended);
}

bool keeps_symbol(const llvm::GlobalValue& global) {
  const llvm::StringRef symbol = symbol_of(global);
  return !symbol.empty() && !llvm::isDigit(symbol[0]) &&
         llvm::all_of(symbol, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$'; });
}

std::string symbol_attributes(const llvm::GlobalValue& global, const std::string& c_name) {
  if (global.hasLocalLinkage()) return "";
  // Some targets put a prefix before each symbol, unless the IR's name starts with `\01`. The compiler adds
  // none to an asm label, so the label must spell it out.
  const char mark = global.getParent()->getDataLayout().getGlobalPrefix();
  const std::string prefix(mark ? 1 : 0, mark);
  const std::string label = (symbol_of(global) == global.getName() ? prefix : "") + symbol_of(global).str();
  std::string text =
      label == prefix + c_name || !keeps_symbol(global) ? "" : " __asm__(" + string_literal(label) + ")";
  if (global.isWeakForLinker()) text += " __attribute__((weak))";
  if (!global.hasDefaultVisibility())
    text += std::string(" __attribute__((visibility(\"") +
            (global.hasHiddenVisibility() ? "hidden" : "protected") + "\")))";
  return text;
}

TranslationUnit::TranslationUnit(const llvm::Module& module) : module_(module) {
  spelling.long_has_64_bits =
      module.getDataLayout().getPointerSize() == 8 && !llvm::Triple(module.getTargetTriple()).isOSWindows();
  names_.reserve(kAssumeFunction);
  // Exported symbols that are valid C names are claimed first, so that only the others get a suffix.
  for (const bool first : {true, false}) {
    for (const llvm::GlobalValue& global : module.global_values()) {
      const llvm::StringRef symbol = symbol_of(global);
      if (first == (!global.hasLocalLinkage() && c_identifier(symbol) == symbol))
        global_names_[&global] = names_.claim(symbol.ltrim('.'));
    }
  }
  choose_plain_type();
}

void TranslationUnit::choose_plain_type() {
  llvm::MapVector<const Type*, int> through_pointers;
  llvm::SmallPtrSet<const Type*, 4> by_name;
  // The optimiser may load a `double` as an i64 and keep its tag, so each tag must go with one type.
  llvm::DenseMap<const llvm::MDNode*, const Type*> type_of_tag;
  llvm::SmallPtrSet<const llvm::MDNode*, 2> trees;
  all_plain_ = true;
  for (const Function& function : module_) {
    llvm::SmallPtrSet<const Value*, 16> private_scalars;
    for (const Instruction& access : llvm::instructions(function)) {
      if (const auto* local = dyn_cast<llvm::AllocaInst>(&access); local && llvm::isAllocaPromotable(local))
        private_scalars.insert(local);
      const Value* address = llvm::getLoadStorePointerOperand(&access);
      // A volatile access always goes through a typedef.
      if (!address || private_scalars.contains(address) || access.isVolatile()) continue;
      const Type* type = llvm::getLoadStoreType(const_cast<Instruction*>(&access));
      if (is_character(*type)) continue;
      const llvm::MDNode* tag = tagged_type(access);
      trees.insert(next_type(tag));
      all_plain_ &= tag && trees.size() == 1 && type_of_tag.try_emplace(tag, type).first->second == type;
      if (isa<llvm::GlobalVariable, llvm::AllocaInst>(llvm::getUnderlyingObject(address, /*MaxLookup=*/0)))
        by_name.insert(type);
      else
        through_pointers[type] += has_rows(*address) ? kWeightOfRows : 1;
    }
  }
  // A declared variable keeps its own type, so a pointer that may reach it must have that type or a typedef.
  if (by_name.size() == 1) plain_ = *by_name.begin();
  if (by_name.empty() && !through_pointers.empty())
    plain_ = llvm::max_element(through_pointers, llvm::less_second())->first;
}

std::string TranslationUnit::type(const Type& type, bool is_unsigned) const {
  if (type.isIntegerTy())
    return spelling.type(storage_type(static_cast<int>(type.getIntegerBitWidth()), is_unsigned));
  if (type.isPointerTy()) return "void *";
  if (type.isVoidTy()) return "void";
  return type.isFloatTy() ? "float" : type.isDoubleTy() ? "double" : "long double";
}

bool TranslationUnit::is_plain(const Type& type) const {
  return all_plain_ || &type == plain_ || is_character(type);
}

std::string TranslationUnit::mention(std::string name) {
  mentioned_.reserve(name);
  return name;
}

std::string TranslationUnit::aliasing_type(const Type& scalar, bool aligned) {
  if (is_character(scalar)) return "signed char";
  const std::string plain = type(scalar);
  const std::string wanted =
      c_identifier((aligned ? "any_" : "unaligned_") + (scalar.isPointerTy() ? "pointer" : plain));
  const auto [entry, is_new] = added_.try_emplace(wanted);
  if (is_new) {
    entry->second = names_.claim(wanted);
    types_.push_back("typedef " + declared(plain, entry->second) + " __attribute__((may_alias" +
                     (aligned ? "))" : ", aligned(1)))"));
  }
  return mention(entry->second);
}

std::string TranslationUnit::prototype(const llvm::FunctionType& signature,
                                       const llvm::AttributeList& attributes, const std::string& name) const {
  std::vector<std::string> parameters;
  parameters.reserve(signature.getNumParams() + 1);
  for (unsigned k = 0; k < signature.getNumParams(); k++)
    parameters.push_back(type(*signature.getParamType(k), attributes.hasParamAttr(k, llvm::Attribute::ZExt)));
  if (signature.isVarArg() != parameters.empty())
    parameters.emplace_back(signature.isVarArg() ? "..." : "void");
  const Type& result = *signature.getReturnType();
  const IntType integer = foreign_result_type(result, attributes.hasRetAttr(llvm::Attribute::ZExt));
  return declared(result.isIntegerTy() ? spelling.type(integer) : type(result), name) + "(" +
         llvm::join(parameters, ", ") + ")";
}

std::string TranslationUnit::name_of(const llvm::GlobalValue& global) {
  return mention(global_names_.lookup(&global));
}

std::string TranslationUnit::library_function(const std::string& result, const std::string& name,
                                              const std::string& parameters) {
  const auto [entry, is_new] = added_.try_emplace(name, name);
  if (is_new && names_.is_taken(name)) {
    entry->second = "__builtin_" + name;
  } else if (is_new) {
    names_.reserve(name);
    functions_.push_back(declared(result, name) + "(" + parameters + ")");
  }
  return mention(entry->second);
}

std::string TranslationUnit::helper(const Helper& helper) {
  using llvm::json::Array;
  using llvm::json::Object;
  const auto [entry, is_new] = added_.try_emplace(helper.name);
  if (is_new) {
    entry->second = helper.name == kAssumeFunction ? helper.name : names_.claim(helper.name);
    functions_.push_back("static " + declared(helper.result, entry->second) + "(" +
                         llvm::join(helper.parameters, ", ") + ") __attribute__((const))");
    Array parameters;
    for (const std::string& parameter : helper.parameters)
      parameters.push_back(declared(parameter, {"xyz"[parameters.size()]}));
    Array body;
    for (const std::string& step : helper.steps) body.push_back(Object{{"do", step}});
    Object block{{"label", "entry"}, {"body", std::move(body)}, {"return", helper.value}};
    definitions_.push_back(Object{{"name", entry->second},
                                  {"returns", helper.result},
                                  {"static", true},
                                  {"parameters", std::move(parameters)},
                                  {"locals", helper.locals},
                                  {"blocks", Array{std::move(block)}}});
  }
  return mention(entry->second);
}

std::string TranslationUnit::union_type(const std::string& from, const std::string& to) {
  const std::string wanted = from + "_or_" + to;
  const auto [entry, is_new] = added_.try_emplace(wanted);
  if (is_new) {
    entry->second = "union " + names_.claim(wanted);
    types_.push_back(entry->second + " { " + from + " from; " + to + " to; }");
  }
  return entry->second;
}

void TranslationUnit::define(const Function& function, const Note& note, llvm::json::Object definition,
                             const std::string& declaration) {
  std::string attributes = symbol_attributes(function, name_of(function));
  if (const std::uint64_t alignment = function.getAlign().valueOrOne().value(); alignment > 1)
    attributes += " __attribute__((aligned(" + std::to_string(alignment) + ")))";
  if (!note.attribute.empty()) attributes += " __attribute__((" + note.attribute + "))";
  if (!attributes.empty())
    functions_.push_back((function.hasLocalLinkage() ? "static " : "") + declaration + attributes);
  definitions_.push_back(std::move(definition));
}

void TranslationUnit::declare(const Function& function) {
  const std::string name = name_of(function);
  std::string text = prototype(*function.getFunctionType(), function.getAttributes(), name);
  // gcc warns if the format of `printf` or `scanf` is declared as anything but `const char *`.
  const std::string last = "void *, ...)";
  if (text.ends_with(last) && (name.ends_with("printf") || name.ends_with("scanf")))
    text.replace(text.size() - last.size(), 4, "const char");
  text += symbol_attributes(function, name);
  if (function.doesNotReturn())
    text += " __attribute__((noreturn))";
  else if (function.onlyReadsMemory() && !function.getReturnType()->isVoidTy())
    text += function.doesNotAccessMemory() ? " __attribute__((const))" : " __attribute__((pure))";
  functions_.push_back(std::move(text));
}

llvm::json::Object TranslationUnit::finish() {
  // A function that is never called may have types that C lacks. Only its address matters then.
  // `perror` and the function behind `errno` tell the engine that math calls keep their order, so they stay
  // even if unused.
  for (const Function& function : module_) {
    if (function.isDeclaration() && !function.isIntrinsic() &&
        (!function.use_empty() || &function == errno_of(module_) || function.getName() == "perror"))
      declare(function);
  }
  llvm::json::Array globals = print_globals(module_, *this, types_);
  llvm::json::Object program{{"version", 1},
                             {"types", std::move(types_)},
                             {"functions", std::move(functions_)},
                             {"globals", std::move(globals)},
                             {"definitions", std::move(definitions_)}};
  if (!allows_contraction(module_)) program["contract"] = false;
  return program;
}

}  // namespace polyplay::ir
