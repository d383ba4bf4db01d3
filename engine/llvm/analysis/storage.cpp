// The layouts of storage.h.
#include "llvm/analysis/storage.h"

namespace polyplay::ir {
namespace {

/// The one scalar type in `type`, if it has no other and no padding.
Type* only_scalar(Type* type, const llvm::DataLayout& layout) {
  Type* scalar = nullptr;
  llvm::SmallSetVector<Type*, 8> parts;
  parts.insert(type);
  for (std::size_t k = 0; k < parts.size(); k++) {
    Type* part = parts[k];
    if (auto* record = dyn_cast<llvm::StructType>(part);
        record && layout.getStructLayout(record)->hasPadding())
      return nullptr;
    if (part->isAggregateType())
      parts.insert(part->subtype_begin(), part->subtype_end());
    else if (std::exchange(scalar, part))
      return nullptr;
  }
  if (!scalar) return nullptr;
  const bool has_c_type =
      scalar->isIntegerTy()
          ? scalar->getIntegerBitWidth() <= 128 && llvm::isPowerOf2_64(layout.getTypeStoreSize(scalar))
          : scalar->isPointerTy() || scalar->isFloatTy() || scalar->isDoubleTy() || scalar->isX86_FP80Ty();
  return has_c_type ? scalar : nullptr;
}

/// The x86-64 ABI aligns every array of 16 bytes or more to 16.
bool is_long_array(const Storage& storage, const llvm::Module& module) {
  std::uint64_t bytes = module.getDataLayout().getTypeAllocSize(storage.element);
  for (const std::uint64_t extent : storage.extents) bytes *= std::max<std::uint64_t>(extent, 1);
  return bytes >= 16 && is_x86_64(module);
}

}  // namespace

Storage storage_of(Type* type, const llvm::DataLayout& layout) {
  Type* byte = Type::getInt8Ty(type->getContext());
  if (!type->isSized() || type->isScalableTy()) return {byte, {0}};
  Storage storage{only_scalar(type, layout)};
  if (!storage.element) return {byte, {layout.getTypeAllocSize(type)}, true};
  for (; type->isArrayTy(); type = type->getArrayElementType())
    storage.extents.push_back(type->getArrayNumElements());
  if (type != storage.element)
    storage.extents.push_back(layout.getTypeAllocSize(type) / layout.getTypeAllocSize(storage.element));
  if (llvm::is_contained(llvm::drop_begin(storage.extents, storage.extents.empty() ? 0 : 1), 0U))
    storage.extents = {0};
  return storage;
}

Storage storage_of(const llvm::GlobalVariable& variable) {
  Type* type = variable.getValueType();
  Storage storage = storage_of(type, variable.getParent()->getDataLayout());
  if (!variable.isDeclaration() && !variable.isInterposable()) return storage;
  // The definition that the linker chooses may be larger, and LLVM's parser declares a global that a paste
  // lacks as one byte. So it is a scalar only if nothing looks past it.
  const bool is_whole = llvm::all_of(variable.users(), [&](const llvm::User* user) {
    return !isa<llvm::GEPOperator, llvm::MemIntrinsic>(user) &&
           (!llvm::getLoadStorePointerOperand(user) ||
            llvm::getLoadStoreType(const_cast<llvm::User*>(user)) == type);
  });
  if (storage.extents.empty() && (!is_whole || (variable.isDeclaration() && type->isIntegerTy(8))))
    storage.extents = {1};
  if (variable.isDeclaration() && !storage.extents.empty()) storage.extents[0] = 0;
  return storage;
}

bool needs_alignment(const Storage& storage, llvm::Align alignment, const llvm::Module& module) {
  const bool is_usual = alignment == 16 && !llvm::is_contained(storage.extents, 0U) &&
                        is_long_array(storage, module) && !storage.is_mixed;
  return alignment > module.getDataLayout().getABITypeAlign(storage.element) && !is_usual;
}

llvm::Align assumed_alignment(Type* scalar, const llvm::DataLayout& layout) {
  if (layout.getPointerSize() != 8) return layout.getABITypeAlign(scalar);
  return llvm::Align(llvm::PowerOf2Ceil(layout.getTypeStoreSize(scalar)));
}

llvm::Align assumed_alignment(const Storage& storage, const llvm::Module& module) {
  return is_long_array(storage, module) ? llvm::Align(16)
                                        : assumed_alignment(storage.element, module.getDataLayout());
}

bool is_x86_64(const llvm::Module& module) {
  return module.getDataLayout().getPointerSize() == 8 &&
         (module.getTargetTriple().empty() || llvm::Triple(module.getTargetTriple()).isX86());
}

bool is_bookkeeping(const llvm::GlobalVariable& variable) {
  return variable.getName().starts_with("llvm.") || variable.getSection() == "llvm.metadata";
}

std::optional<AddressConstant> address_constant(const llvm::Constant& constant,
                                                const llvm::DataLayout& layout) {
  const Value* value = &constant;
  if (const auto* number = dyn_cast<llvm::PtrToIntOperator>(value);
      number && number->getType()->isIntegerTy(layout.getPointerSizeInBits()))
    value = number->getPointerOperand();
  if (!value->getType()->isPointerTy()) return std::nullopt;
  llvm::APInt offset(layout.getIndexTypeSizeInBits(value->getType()), 0);
  value = value->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
  const llvm::APInt* number = nullptr;
  if (match(value, llvm::PatternMatch::m_IntToPtr(llvm::PatternMatch::m_APInt(number))))
    offset += number->zextOrTrunc(offset.getBitWidth());
  else if (!isa<llvm::GlobalObject, llvm::ConstantPointerNull, llvm::UndefValue>(value))
    return std::nullopt;
  return AddressConstant{dyn_cast<llvm::GlobalObject>(value), offset.sextOrTrunc(64).getSExtValue()};
}

}  // namespace polyplay::ir
