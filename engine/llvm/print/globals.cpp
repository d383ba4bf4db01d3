// Variables at file scope, and exact literals: print_globals and the literal functions of translation_unit.h.
#include <cstdio>
#include <cstdlib>

#include "llvm/analysis/storage.h"
#include "llvm/print/translation_unit.h"

namespace polyplay::ir {
namespace {

/// One non-zero scalar in an initialiser, with its offset in bytes.
struct Leaf {
  std::uint64_t offset = 0;
  const llvm::Constant* value = nullptr;
};

/// The recursion is as deep as the text's brackets, which read_ir bounds.
void collect_leaves(const llvm::Constant& constant, std::uint64_t offset, const llvm::DataLayout& layout,
                    std::vector<Leaf>& leaves) {
  if (constant.isNullValue() || isa<llvm::UndefValue>(constant)) return;
  if (!isa<llvm::ConstantAggregate, llvm::ConstantDataSequential>(constant))
    return leaves.push_back({offset, &constant});
  auto* record = dyn_cast<llvm::StructType>(constant.getType());
  for (unsigned k = 0; const llvm::Constant* part = constant.getAggregateElement(k); k++) {
    const std::uint64_t at = record ? layout.getStructLayout(record)->getElementOffset(k)
                                    : k * layout.getTypeAllocSize(part->getType());
    collect_leaves(*part, offset + at, layout, leaves);
  }
}

std::string extents_text(const Storage& storage) {
  std::string text;
  for (const std::uint64_t extent : storage.extents)
    text += "[" + (extent ? std::to_string(extent) : "") + "]";
  return text;
}

class GlobalPrinter {
 public:
  GlobalPrinter(const llvm::GlobalVariable& variable, TranslationUnit& unit)
      : variable_(variable),
        unit_(unit),
        layout_(variable.getParent()->getDataLayout()),
        storage_(storage_of(variable)),
        name_(unit.name_of(variable)) {
    if (!variable.hasInitializer()) return;
    collect_leaves(*variable.getInitializer(), 0, layout_, leaves_);
    if (!storage_.extents.empty() && storage_.extents[0] == 0) storage_.extents[0] = 1;
  }

  bool needs_struct() const { return storage_.is_mixed && !leaves_.empty(); }

  /// A field for each leaf, and bytes between them.
  std::string struct_type() const {
    std::string text = "struct __attribute__((packed)) " + name_ + " {";
    std::uint64_t end = 0;
    const auto pad_to = [&](std::uint64_t offset) {
      if (offset > end) text += " char at" + std::to_string(end) + "[" + std::to_string(offset - end) + "];";
    };
    for (const Leaf& leaf : leaves_) {
      pad_to(leaf.offset);
      text += " " + declared(scalar_type(*leaf.value->getType()), "at" + std::to_string(leaf.offset)) + ";";
      end = leaf.offset + layout_.getTypeAllocSize(leaf.value->getType());
    }
    pad_to(storage_.extents[0]);
    return text + " }";
  }

  std::string declaration(bool defines) const {
    std::string text = variable_.hasLocalLinkage() ? "static " : defines ? "" : "extern ";
    if (variable_.isThreadLocal()) text += "_Thread_local ";
    text += needs_struct() ? "struct " + name_ + " " + name_
                           : declared(scalar_type(*storage_.element), name_) + extents_text(storage_);
    text += symbol_attributes(variable_, name_);
    // Where another file may supply the variable, C must not count on more than the IR does.
    const llvm::Align alignment = variable_.getPointerAlignment(layout_);
    const llvm::Module& module = *variable_.getParent();
    if ((defines && needs_alignment(storage_, alignment, module)) ||
        (!variable_.isStrongDefinitionForLinker() && alignment < assumed_alignment(storage_, module)))
      text += " __attribute__((aligned(" + std::to_string(alignment.value()) + ")))";
    return !defines || leaves_.empty() ? text : text + " = " + initializer();
  }

 private:
  std::string scalar_type(const Type& type) const {
    return type.isIntegerTy(1) ? "signed char" : unit_.type(type);
  }

  std::string scalar(const llvm::Constant& value) const {
    if (const auto* number = dyn_cast<llvm::ConstantFP>(&value)) return floating_literal(*number);
    if (const auto* number = dyn_cast<llvm::ConstantInt>(&value))
      return number->getBitWidth() == 1 ? "1"
                                        : unit_.spelling.text(*literal(signed_value(number->getValue())));
    const AddressConstant address = address_constant(value, layout_).value_or(AddressConstant{});
    const std::string cast = "(" + unit_.type(*value.getType()) + ")";
    if (!address.base) return cast + unit_.spelling.text(*literal(address.offset));
    const std::string base = "&" + unit_.name_of(*address.base);
    return cast +
           (address.offset == 0 ? base : "((char *)" + base + " + " + std::to_string(address.offset) + ")");
  }

  std::string designator(const Leaf& leaf) const {
    if (needs_struct()) return ".at" + std::to_string(leaf.offset) + " = ";
    std::string text = " = ";
    std::uint64_t index = leaf.offset / layout_.getTypeAllocSize(storage_.element);
    for (const std::uint64_t extent : llvm::reverse(storage_.extents)) {
      text.insert(0, "[" + std::to_string(index % extent) + "]");
      index /= extent;
    }
    return text;
  }

  std::string initializer() const {
    if (storage_.extents.empty()) return scalar(*leaves_[0].value);
    const auto* data = dyn_cast<llvm::ConstantDataArray>(variable_.getInitializer());
    if (data && data->isCString()) return string_literal(data->getAsCString());
    std::string text;
    std::uint64_t end = 0;
    const std::uint64_t row = storage_.extents.size() > 1 ? storage_.extents.back() : 0;
    for (const Leaf& leaf : leaves_) {
      const std::uint64_t bytes = layout_.getTypeAllocSize(leaf.value->getType());
      const bool starts_row = row != 0 && leaf.offset / bytes % row == 0;
      text += text.empty() ? "{" : ", ";
      if (leaf.offset != end || starts_row || needs_struct()) text += designator(leaf);
      text += scalar(*leaf.value);
      end = leaf.offset + bytes;
    }
    return text + "}";
  }

  const llvm::GlobalVariable& variable_;
  TranslationUnit& unit_;
  const llvm::DataLayout& layout_;
  Storage storage_;
  std::string name_;
  std::vector<Leaf> leaves_;
};

/// Whether another global's initialiser may hold its address.
bool is_in_a_constant(const llvm::GlobalVariable& variable) {
  llvm::SmallSetVector<const Value*, 8> holders;
  holders.insert(&variable);
  for (std::size_t k = 0; k < holders.size(); k++) {
    for (const llvm::User* user : holders[k]->users()) {
      if (isa<llvm::GlobalVariable>(user)) return true;
      if (isa<llvm::Constant>(user)) holders.insert(user);
    }
  }
  return false;
}

/// The fewest digits that read back as the same number.
std::string shortest_decimal(double value, bool is_float) {
  char digits[32] = "";
  for (int precision = 1; precision <= 17; precision++) {
    std::snprintf(digits, sizeof digits, "%.*g", precision, value);
    const double back = is_float ? std::strtof(digits, nullptr) : std::strtod(digits, nullptr);
    const bool is_long_hand = llvm::StringRef(digits).contains("e+0");  // 1e+02 for 100.
    if (back == value && !is_long_hand) break;
  }
  const std::string text = digits;
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

llvm::json::Array print_globals(const llvm::Module& module, TranslationUnit& unit, llvm::json::Array& types) {
  llvm::json::Array declarations;
  std::vector<std::string> definitions;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (is_bookkeeping(variable)) continue;
    const GlobalPrinter printer(variable, unit);
    const bool defines = !variable.isDeclarationForLinker();
    if (printer.needs_struct()) types.push_back(printer.struct_type());
    if (!defines || is_in_a_constant(variable)) declarations.push_back(printer.declaration(false));
    if (defines) definitions.push_back(printer.declaration(true));
  }
  for (std::string& definition : definitions) declarations.push_back(std::move(definition));
  return declarations;
}

Wide signed_value(const llvm::APInt& number) {
  const llvm::APInt wide = number.sextOrTrunc(128);
  return static_cast<Wide>(UnsignedWide{wide.extractBitsAsZExtValue(64, 64)} << 64 |
                           wide.extractBitsAsZExtValue(64, 0));
}

std::string floating_literal(const llvm::ConstantFP& constant) {
  const llvm::APFloat& value = constant.getValueAPF();
  const bool is_float = constant.getType()->isFloatTy();
  const std::string suffix = is_float ? "f" : constant.getType()->isDoubleTy() ? "" : "l";
  const std::string sign = value.isNegative() ? "-" : "";
  if (value.isInfinity()) return sign + "__builtin_inf" + suffix + "()";
  if (value.isNaN()) {
    const unsigned payload_bits = llvm::APFloat::semanticsPrecision(value.getSemantics()) - 2;
    const std::string payload =
        llvm::toString(value.bitcastToAPInt().trunc(payload_bits), 16, /*Signed=*/false);
    return sign + (value.isSignaling() ? "__builtin_nans" : "__builtin_nan") + suffix + "(\"0x" + payload +
           "\")";
  }
  if (suffix != "l")
    return shortest_decimal(is_float ? value.convertToFloat() : value.convertToDouble(), is_float) + suffix;
  char digits[64] = "";
  value.convertToHexString(digits, 0, /*UpperCase=*/false, llvm::APFloat::rmNearestTiesToEven);
  return std::string(digits) + "L";
}

std::string string_literal(llvm::StringRef bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes.bytes()) {
    if (byte == '\n') {
      text += "\\n";
    } else if (llvm::isPrint(static_cast<char>(byte)) && byte != '"' && byte != '\\' && byte != '?') {
      text += static_cast<char>(byte);
    } else {
      text += '\\';
      for (const int shift : {6, 3, 0}) text += static_cast<char>('0' + (byte >> shift & 7));
    }
  }
  return text + "\"";
}

}  // namespace polyplay::ir
