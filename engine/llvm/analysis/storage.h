// How a global or a local of the IR lies in memory, in terms that a C declaration can state.
#pragma once

#include "llvm/llvm_api.h"

namespace polyplay::ir {

/// An array of one scalar type. Where the IR's type mixes scalars or has padding, these are bytes.
struct Storage {
  Type* element = nullptr;
  std::vector<std::uint64_t> extents;  ///< Empty for a scalar. The first is 0 if it is not known.
  bool is_mixed = false;
};

Storage storage_of(Type* type, const llvm::DataLayout& layout);
Storage storage_of(const llvm::GlobalVariable& variable);

/// Whether a declaration of this storage must state `alignment` to be sure of it.
bool needs_alignment(const Storage& storage, llvm::Align alignment, const llvm::Module& module);
/// The alignment that a C compiler takes for granted of a scalar. An older data layout may promise less.
llvm::Align assumed_alignment(Type* scalar, const llvm::DataLayout& layout);
/// The alignment that a C compiler takes for granted of a variable declared with this storage.
llvm::Align assumed_alignment(const Storage& storage, const llvm::Module& module);

bool is_x86_64(const llvm::Module& module);
/// Whether the variable is a directive to LLVM, like `llvm.used`, and no part of the program.
bool is_bookkeeping(const llvm::GlobalVariable& variable);

/// A constant address: a global, or null, plus bytes.
struct AddressConstant {
  const llvm::GlobalObject* base = nullptr;
  std::int64_t offset = 0;
};

/// Also takes such an address as an integer of a pointer's size.
std::optional<AddressConstant> address_constant(const llvm::Constant& constant,
                                                const llvm::DataLayout& layout);

}  // namespace polyplay::ir
